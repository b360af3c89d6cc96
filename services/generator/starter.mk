# The starter model. It needs WordNet (Debian: wordnet-base), and takes about half an hour on one
# core, most of it for the judge. It learns from the CC BY and CC0 sentences first, and then from
# model-written ones for the words that those seldom have.
STARTER := services/generator/treegraft_generator/starter
STARTER_TEXTS := tatoeba.txt.gz common-voice.txt.gz storyweaver.txt african-storybook.txt
STARTER_WORK := .tools/starter
STARTER_TREEGRAFT := $(TREEGRAFT) --store $(STARTER_WORK)/store
STARTER_OPTIONS := --levels $(TREEGRAFT_DATA)/vocab/cefrj-vocabulary-profile-1.5.csv \
	--hold-out --counts-only

.PHONY: starter
starter: install
	test -f "$${TREEGRAFT_WORDNET:-/usr/share/wordnet}/data.noun"
	$(BIN)/python -m pip install --quiet --editable ".[judge]"
	rm -rf $(STARTER_WORK)
	$(STARTER_TREEGRAFT) corpus add sentences --layout lines \
		$(addprefix $(TREEGRAFT_DATA)/sentences/,$(STARTER_TEXTS))
	$(STARTER_TREEGRAFT) corpus add written --layout lines services/generator/model-written.txt
	MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=2000000000 \
	$(STARTER_TREEGRAFT) generator train starter --corpus sentences --new-judge \
		--min-word-count 2 $(STARTER_OPTIONS)
	$(STARTER_TREEGRAFT) generator train starter --base starter --corpus written \
		--weight 1 $(STARTER_OPTIONS)
	$(STARTER_TREEGRAFT) artifact export generators/starter -o $(STARTER_WORK)/starter.zip
	rm -rf $(STARTER)
	$(BIN)/python -m zipfile --extract $(STARTER_WORK)/starter.zip $(STARTER)
	rm -rf $(STARTER_WORK)
