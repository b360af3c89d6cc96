# Each entry is a data type. A text takes the first one whose filters it matches.
natives:
  where: l1=en
  grammars: [english]
german:
  where: l1=de
  grammars: {english: 5, learner: 1, german: 1}
other learners:
  grammars: {english: 5, learner: 1}
