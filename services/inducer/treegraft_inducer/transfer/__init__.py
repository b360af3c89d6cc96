"""Transfer hypotheses (thesis ch. 3): the syntax that an L1's speakers carry into English."""
