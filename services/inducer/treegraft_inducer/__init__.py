"""The inducer service: from trees to grammars and transfer patterns."""
