# The built-in split symbols, from parsed stories and hand-made trees, both CC BY.
SPLITS := services/parser/treegraft_parser/splits/english
SPLITS_WORK := .tools/splits
SPLITS_TREEGRAFT := $(TREEGRAFT) --store $(SPLITS_WORK)/store

.PHONY: splits
splits: install
	rm -rf $(SPLITS_WORK)
	$(SPLITS_TREEGRAFT) corpus add stories $(TREEGRAFT_DATA)/sentences/african-storybook.txt --layout lines
	$(SPLITS_TREEGRAFT) corpus add masc $(TREEGRAFT_DATA)/const/masc.ptb
	$(SPLITS_TREEGRAFT) splits learn english --corpus stories --corpus masc --max-trees 20000
	$(SPLITS_TREEGRAFT) artifact export splits/english -o $(SPLITS_WORK)/english.zip
	rm -rf $(SPLITS)
	$(BIN)/python -m zipfile --extract $(SPLITS_WORK)/english.zip $(SPLITS)
	rm -rf $(SPLITS_WORK)
