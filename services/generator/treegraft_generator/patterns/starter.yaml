# The starter set of transfer errors. Every pattern, explanation and example is model-written.
#
# A rewrite must always give wrong English, or an exercise would have two right answers. So each
# `from` is narrower than the error itself: it leaves out the words with which the result could
# be read in another way. `match` is the learner's form as the parser sees it.

- name: dropped-subject
  title: Missing subject
  description: A clause with no subject, as in "Is cold today".
  explanation: An English clause needs a subject, even if it is only "it".
  explanations:
    es: Spanish can leave the subject out, but an English clause needs one, even if it is only "it".
    pt: Portuguese can leave the subject out, but an English clause needs one, even if it is only "it".
    ja: Japanese leaves out a subject that is understood, but an English clause needs one.
    ko: Korean leaves out a subject that is understood, but an English clause needs one.
  example: It is cold today.
  mistake: Is cold today.
  words:
    opener: because if when although while
    subject: i you he she it we they there this that everything everyone everybody nobody nothing
  match:
    - (root (ADJ|NOUN|VERB-P (cop|aux@verb is|was previous=- next!=$subject) ... (ANY) ... (!nsubj|expl|csubj) (!punct ?)))
    - (root (ADJ-P ... (cop@verb is|was next!=$subject) ... (ADJ) ... (!nsubj|expl|csubj) (!punct ?)))
    - (root (VERB-P (VERB@verb has previous=-) ... (obj) ... (!nsubj) (!punct ?)))
    - (AUX@verb is|was previous=because|if|although|while next!=$subject)
    - (advcl (ANY-P ... (mark|advmod when) (cop|aux@verb is|was) ... (ANY) ... (!nsubj|expl|csubj)))
  correct: [insert "it" before verb]
  rewrites:
    - from: (root (ADJ|NOUN|VERB-P (nsubj|expl@subject it) (cop|aux is|'s lemma=be) ... (ANY) ... (punct .)))
      edits: [delete subject]
    - from: (advcl (ANY-P ... (mark|advmod $opener) (nsubj|expl@subject he|she|it) (cop|aux is|was) ... (ANY) ...))
      edits: [delete subject]

- name: missing-third-person-s
  title: Missing -s after he, she or it
  description: A present-tense verb without its -s, as in "She like music".
  explanation: In the present simple, a verb takes -s after he, she or it.
  explanations:
    zh: Chinese verbs never change, but in the present simple an English verb takes -s after he, she or it.
    ja: Japanese verbs do not agree with their subject, but an English verb takes -s after he, she or it.
    ko: Korean verbs do not agree with their subject, but an English verb takes -s after he, she or it.
    ar: In the present simple, a verb takes -s after he, she or it.
    es: In the present simple, a verb takes -s after he, she or it.
    pt: In the present simple, a verb takes -s after he, she or it.
    fr: The -s is often silent in French, but in English it is written and heard after he, she or it.
  example: She likes music.
  mistake: She like music.
  words:
    same-in-past: beat bet bid broadcast burst cast cost cut fit hit hurt knit lay let put quit read rid set shed shut slit spit split spread upset wet
    another-form: bore dare fell found ground need saw wound
  match: (VERB-P ... (nsubj@subject he|she|it previous!=and|or|let|make|makes|made) (VERB@verb xpos=VB|VBP lemma!=be form!=$same-in-past|$another-form|*s|*ed) ... (!aux) (!mark to))
  correct: [inflect verb as VBZ]
  rewrites:
    - from: (root (VERB-P ... (nsubj he|she|it) ... (VERB@verb xpos=VBZ lemma!=be|$same-in-past|$another-form form!='s) ... (!aux)))
      edits: [inflect verb as VB]
    - from: (root (VERB-P ... (nsubj he|she|it) (aux@verb does) (advmod not|n't) ... (VERB) ...))
      edits: [inflect verb as VB]

- name: missing-article
  title: Missing "a" or "an"
  description: A singular countable noun with no article, as in "I have car".
  explanation: A singular countable noun needs "a", "an" or another determiner.
  explanations:
    zh: Chinese has no articles, but a singular countable noun in English needs "a", "an" or "the".
    ja: Japanese has no articles, but a singular countable noun in English needs "a", "an" or "the".
    ko: Korean has no articles, but a singular countable noun in English needs "a", "an" or "the".
    ar: Arabic has no word for "a", but a singular countable noun in English needs one.
  example: I have a question.
  mistake: I have question.
  words:
    countable: >-
      accident airport animal apartment bag bicycle bike bird book bottle box boy bridge brother
      camera car cat chair child city clock coat computer cup daughter desk dictionary dog doll
      door flower friend garden gift girl hat horse hotel house idea island job key knife
      letter magazine man map message mistake movie museum pen pencil person photo picture plan
      problem question restaurant ring river shirt sister song son spoon story table ticket toy
      tree umbrella village window woman
  match: (obj (NOUN-P@phrase ... (NOUN lemma=$countable xpos=NN) ... (!det|nmod:poss|nummod|conj|compound|case)))
  correct: [insert "a" before phrase]
  rewrites:
    - from: (obj (NOUN-P (det@article a|an) ... (NOUN lemma=$countable xpos=NN next=.|?|!|in|on|at|for|to|with|from|about|yesterday|today|last) ...))
      edits: [delete article]
    - from: (NOUN-P ... (cop) ... (det@article a|an) (amod) (NOUN lemma=$countable xpos=NN) ...)
      edits: [delete article]

- name: job-without-article
  title: A job without "a"
  description: A job with no article after "be", as in "She is teacher".
  explanation: English puts "a" or "an" before a job.
  explanations:
    es: Spanish has no article before a job, but English needs "a" or "an".
    pt: Portuguese has no article before a job, but English needs "a" or "an".
    fr: French has no article before a job, but English needs "a" or "an".
    de: German has no article before a job, but English needs "a" or "an".
    ar: Arabic has no word for "a", but English needs one before a job.
  example: My sister is a doctor.
  mistake: My sister is doctor.
  words:
    job: >-
      actor actress architect artist baker dancer dentist doctor engineer farmer journalist lawyer
      mechanic musician nurse painter photographer policeman scientist singer soldier student
      teacher waiter waitress
  match: (NOUN-P ... (cop) (NOUN@job $job) ... (!conj))
  correct: [insert "a" before job]
  rewrites:
    - from: (NOUN-P ... (cop) ... (det@article a|an) (NOUN $job) ...)
      edits: [delete article]

- name: missing-plural
  title: Missing plural
  description: A singular noun after a number or "many", as in "three book".
  explanation: After a number above one, or "many", a countable noun is plural.
  explanations:
    zh: Chinese nouns keep one form after a number, but English nouns must be plural.
    ja: Japanese nouns keep one form after a number, but English nouns must be plural.
    ko: Korean nouns can keep one form after a number, but English nouns must be plural.
    ar: Arabic uses the singular after numbers above ten, but English uses the plural after every number above one.
  example: We bought three tickets.
  mistake: We bought three ticket.
  words:
    several: two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty many several
    either-way: cent deer dozen euro fish foot head hundred mile million pair people percent pound sheep stone thousand ton yen yuan o'clock pm am p.m. a.m. staff police
  match: (NOUN-P ... (nummod|amod@number $several) (NOUN@noun xpos=NN deprel=obj|nsubj|obl form!=$either-way form!=*s next!=-|old) ...)
  correct: [inflect noun as NNS]
  rewrites:
    - from: (NOUN-P ... (nummod|amod $several) ... (NOUN@noun xpos=NNS deprel=obj|nsubj|obl lemma!=$either-way next!=old) ...)
      edits: [inflect noun as NN]

- name: missing-be
  title: Missing "am", "is" or "are"
  description: A subject and its description with no verb, as in "She very happy".
  explanation: English needs "am", "is" or "are" between a subject and its description.
  explanations:
    ar: Arabic needs no verb between a subject and its description, but English needs "am", "is" or "are".
    zh: In Chinese an adjective can be the verb, but English needs "am", "is" or "are" before it.
  example: She is very happy.
  mistake: She very happy.
  words:
    never-a-verb: >-
      afraid angry bad beautiful big cold dangerous difficult easy expensive famous friendly funny
      good happy heavy hot hungry ill important kind late lazy lucky new nice old poor rich sad
      sick small strong tall thirsty useful young
  match:
    - (PRON i|he|she|we|they next=$never-a-verb previous!=am|is|are|was|were|'s|n't|not)
    - (ADJ-P (nsubj i|he|she|we|they) (advmod very|so|too) (ADJ) ... (!cop|aux))
  rewrites:
    - from: (root (ADJ-P (nsubj i|he|she|it|we|they) (cop@verb xpos=VBZ|VBP) ... (ADJ $never-a-verb) ... (punct .)))
      edits: [delete verb]
    - from: (root (NOUN-P (nsubj i|he|she|it|this) (cop@verb xpos=VBZ|VBP) (det|nmod:poss a|an|my|our|his|her|their) ... (NOUN) ... (punct .)))
      edits: [delete verb]

- name: adjective-after-noun
  title: Adjective after its noun
  description: An adjective that follows its noun, as in "a car red".
  explanation: In English an adjective goes before its noun.
  explanations:
    es: Spanish adjectives usually follow the noun, but English ones go before it.
    pt: Portuguese adjectives usually follow the noun, but English ones go before it.
    fr: Most French adjectives follow the noun, but English ones go before it.
    ar: Arabic adjectives follow the noun, but English ones go before it.
  example: He has a red car.
  mistake: He has a car red.
  words:
    adjective: beautiful big black blue brown dangerous difficult expensive famous green huge important interesting modern red small strange white wonderful yellow
    plain-verb: be have buy wear see read visit live
  match:
    - (NOUN-P ... (det a|an) (NOUN@noun form!=bit|little|lot) (amod@adjective (ANY-P ... (ANY $adjective|old))) ...)
  correct: [move adjective before noun]
  rewrites:
    - from: (NOUN-P ... (cop) ... (det a|an) (amod@adjective (ADJ-P (ADJ $adjective))) (NOUN@noun next=.|?|!) ...)
      edits: [move adjective after noun]
    - from: (VERB-P ... (VERB lemma=$plain-verb) ... (obj|obl|nsubj (NOUN-P ... (det a|an) (amod@adjective (ADJ-P (ADJ $adjective))) (NOUN@noun next=.|?|!))) ...)
      edits: [move adjective after noun]

- name: plural-adjective
  title: Adjective with a plural -s
  description: An adjective that agrees with a plural noun, as in "differents things".
  explanation: English adjectives never take a plural -s.
  explanations:
    es: Spanish adjectives agree with the noun, but English ones never take a plural -s.
    pt: Portuguese adjectives agree with the noun, but English ones never take a plural -s.
    fr: French adjectives agree with the noun, but English ones never take a plural -s.
  example: They like different games.
  mistake: They like differents games.
  words:
    adjective: beautiful big different difficult expensive important interesting nice small strange wonderful
  match: (ANY beautifuls|bigs|differents|difficults|expensives|importants|interestings|nices|stranges|wonderfuls)
  rewrites:
    - from: (NOUN-P ... (amod@adjective $adjective) (NOUN xpos=NNS) ...)
      edits: [inflect adjective as NNS]

- name: have-for-age
  title: '"Have" for age'
  description: Age given with "have", as in "I have ten years old".
  explanation: English gives an age with "be", not "have".
  explanations:
    es: Spanish gives an age with "tener", but English uses "be".
    pt: Portuguese gives an age with "ter", but English uses "be".
    fr: French gives an age with "avoir", but English uses "be".
  example: My brother is ten years old.
  mistake: My brother has ten years old.
  match:
    - (ANY-P ... (ANY@verb lemma=have) (* (ADJ-P (* (NOUN-P (nummod) (NOUN years))) (ADJ@old old))) ...)
    - (ADJ-P ... (*@verb lemma=have) (* years) (ADJ@old old) ...)
    - (VERB-P ... (nsubj) (VERB@verb lemma=have) (obj|obl (NOUN-P (nummod@number) (NOUN@old years next=.|,|and|-))) ... (!aux))
  rewrites:
    - from: (ADJ-P ... (nsubj) (cop@verb xpos=VBP|VBZ|VBD) (* years) (ADJ old) ...)
      edits: [replace verb with "have", inflect verb like verb]

- name: no-for-dont
  title: '"No" for "don''t"'
  description: A verb made negative with "no", as in "I no like fish".
  explanation: An English verb is made negative with "don't" or "doesn't", not with "no".
  explanations:
    es: Spanish puts "no" before the verb, but English needs "don't" or "doesn't".
    pt: Portuguese puts "não" before the verb, but English needs "don't" or "doesn't".
  example: I don't like fish.
  mistake: I no like fish.
  match: (ANY no|not previous=i|he|she|we|they next=like|likes|have|has|want|wants|know|knows|see|sees|understand|can|is|go|find|found)
  rewrites:
    - from: (VERB-P ... (nsubj) (aux@do do|does) (advmod@not not|n't) (VERB@verb) ...)
      edits: [replace not with "no", inflect verb like do, delete do]

- name: question-without-do
  title: Question without "do"
  description: A question word followed by a statement, as in "Where you live?".
  explanation: After a question word, English needs "do", "does" or "did" before the subject.
  explanations:
    es: Spanish asks without a helping verb, but English needs "do", "does" or "did" before the subject.
    pt: Portuguese asks without a helping verb, but English needs "do", "does" or "did" before the subject.
    fr: French asks without a helping verb, but English needs "do", "does" or "did" before the subject.
    ar: Arabic asks without a helping verb, but English needs "do", "does" or "did" before the subject.
    zh: Chinese questions keep the order of a statement, but English needs "do", "does" or "did" before the subject.
  example: Where do you live?
  mistake: Where you live?
  match: (root (VERB-P (advmod|obj@word where|why|what|how next!=come) (nsubj@subject (PRON-P)) (VERB@verb lemma!=be) ... (punct ?)))
  rewrites:
    - from: (root (VERB-P (advmod|obj where|why|what|how) (aux@do lemma=do) (nsubj) (VERB@verb) ... (punct ?)))
      edits: [inflect verb like do, delete do]

- name: inverted-main-verb
  title: Question with the main verb first
  description: A question that puts the main verb before the subject, as in "Where live you?".
  explanation: English asks with "do", and keeps the main verb after the subject.
  explanations:
    de: German puts the main verb before the subject in a question, but English uses "do" there.
    fr: French can put the main verb before the subject in a question, but English uses "do" there.
  example: Where do you work?
  mistake: Where work you?
  match: (root (VERB-P (advmod|obj where|why|what|when) (VERB@verb lemma!=be|have|do xpos=VB|VBP) (nsubj|obj@subject i|you|we|they) ... (punct ?)))
  rewrites:
    - from: (root (VERB-P (advmod where|why|when) (aux@do do|does) (nsubj@subject i|you|he|she|we|they) (VERB@verb lemma!=have|do next=?|in|at|to|on|so|a|an|the|this|that) ... (punct ?) (!xcomp)))
      edits: [inflect verb like do, delete do, move verb before subject]

- name: comma-before-that
  title: Comma before "that"
  description: A comma between a verb and its clause, as in "I know, that he is here".
  explanation: English has no comma between a verb and a clause that is its object.
  explanations:
    de: German puts a comma before "dass", but English has none between a verb and its "that" clause.
  example: I know that she is right.
  mistake: I know, that she is right.
  words:
    reporting: believe decide discover explain feel find forget hear hope know learn mean notice realise realize recognise recognize remember say see seem show suppose think understand
  match:
    - (VERB-P ... (VERB@verb lemma=$reporting) (ccomp (ANY-P (punct@comma ,) (mark@that that|whether|if) ... (ANY) ...)) ...)
    - (VERB-P ... (VERB@verb lemma=$reporting) (punct@comma ,) (ccomp (ANY-P (mark@that that|whether|if) ... (ANY) ...)) ...)
    - (ANY-P (punct@comma ,) (mark@that that) ... (nsubj) ... (ANY) ...)
  correct: [delete comma]
  rewrites:
    - from: (VERB-P ... (VERB lemma=$reporting) (ccomp@clause (ANY-P (mark that) ... (ANY) ...)) ...)
      edits: ['insert "," before clause']

- name: verb-second
  title: Verb before the subject
  description: The verb straight after an opening adverb, as in "Yesterday went I home".
  explanation: The subject stays before the verb when a sentence opens with a time word.
  explanations:
    de: German puts the verb second after an opening word, but English keeps the subject before the verb.
  example: Yesterday we played tennis.
  mistake: Yesterday played we tennis.
  words:
    opener: yesterday today tomorrow tonight sometimes usually suddenly finally luckily unfortunately maybe perhaps
  match: (ANY xpos=VBD|VBP|VBZ previous=$opener next=i|he|she|we|they lemma!=say|think|know|realize|realise|notice|see|decide|hope|feel)
  rewrites:
    - from: (root (VERB-P (* $opener) (nsubj@subject i|he|she|we|they) (VERB@verb lemma!=say) ... (punct .)))
      edits: [move verb before subject]
    - from: (root (ANY-P (* $opener) (nsubj@subject i|he|she|we|they) (aux|cop@verb form!='m|'s|'re|'ll|'ve|'d next!=n't|not) ... (ANY) ... (punct .)))
      edits: [move verb before subject]

- name: adverb-before-object
  title: Adverb between verb and object
  description: An adverb that parts a verb from its object, as in "I play often tennis".
  explanation: In English, words such as "often" go before the verb, not between it and its object.
  explanations:
    fr: French puts "souvent" after the verb, but English never parts a verb from its object like that.
    de: German puts "oft" after the verb, but English never parts a verb from its object like that.
    es: Spanish can put "siempre" after the verb, but English never parts a verb from its object like that.
    pt: Portuguese can put "sempre" after the verb, but English never parts a verb from its object like that.
  example: We often play tennis.
  mistake: We play often tennis.
  words:
    adverb: always often usually sometimes never
  match: (VERB-P ... (VERB@verb lemma!=be) (advmod@adverb $adverb) (obj) ...)
  correct: [move adverb before verb]
  rewrites:
    - from: (VERB-P ... (advmod@adverb (ADV-P (ADV $adverb))) (VERB@verb lemma!=have) (obj (NOUN|PRON|PROPN-P ... (ANY) (!amod))) ...)
      edits: [move adverb after verb]

- name: since-for-duration
  title: '"Since" with a length of time'
  description: '"Since" before a length of time, as in "since three years".'
  explanation: English uses "for" with a length of time, and "since" with a starting point.
  explanations:
    de: German "seit" covers both, but English uses "for" with a length of time and "since" with a starting point.
    fr: French "depuis" covers both, but English uses "for" with a length of time and "since" with a starting point.
    ar: Arabic "mundhu" covers both, but English uses "for" with a length of time and "since" with a starting point.
  example: I have lived here for three years.
  mistake: I have lived here since three years.
  words:
    period: years months weeks days hours minutes
  match: (NOUN-P (case|mark@word since) (nummod|amod@number) (NOUN@period $period next!=ago|old|before|have|had) ...)
  correct: [replace word with "for"]
  rewrites:
    - from: (ANY-P ... (aux lemma=have) ... (ANY) ... (obl (NOUN-P (case@word for) (nummod|amod) (NOUN $period))) ...)
      edits: [replace word with "since"]

- name: plural-uncountable
  title: Plural of an uncountable noun
  description: An uncountable noun with -s, as in "informations".
  explanation: This noun is uncountable in English, so it has no plural.
  explanations:
    fr: The French word has a plural, but this noun is uncountable in English and takes no -s.
    de: The German word has a plural, but this noun is uncountable in English and takes no -s.
    es: The Spanish word has a plural, but this noun is uncountable in English and takes no -s.
    pt: The Portuguese word has a plural, but this noun is uncountable in English and takes no -s.
    ar: The Arabic word has a plural, but this noun is uncountable in English and takes no -s.
    zh: Chinese nouns are not marked as countable or not; this one is uncountable in English and takes no -s.
    ko: Korean can add "-deul" to most nouns, but this one is uncountable in English and takes no -s.
  example: I need some information.
  mistake: I need some informations.
  match: (NOUN@noun informations|advices|homeworks|furnitures|luggages|baggages|equipments|houseworks)
  correct: [inflect noun as NN]
  rewrites:
    - from: (NOUN@noun information|advice|homework|furniture|luggage|baggage|equipment|housework deprel!=compound)
      edits: [inflect noun as NNS]

- name: people-is
  title: '"People" with a singular verb'
  description: '"People" treated as singular, as in "People is friendly".'
  explanation: '"People" is plural in English.'
  explanations:
    es: Spanish "la gente" is singular, but English "people" is plural.
    pt: Portuguese "a gente" and "o povo" are singular, but English "people" is plural.
  example: The people are friendly here.
  mistake: The people is friendly here.
  match:
    - (ANY-P ... (nsubj (NOUN-P ... (NOUN@people people))) (cop|aux@verb is|has|does) ... (ANY) ...)
    - (VERB-P ... (nsubj (NOUN-P ... (NOUN@people people))) (VERB@verb xpos=VBZ) ...)
  correct: [inflect verb as VBP]
  rewrites:
    - from: (ANY-P ... (nsubj people) (cop|aux@verb are|have|do) ... (ANY) ...)
      edits: [inflect verb as VBZ]
    - from: (VERB-P ... (nsubj people) (VERB@verb xpos=VBP) ...)
      edits: [inflect verb as VBZ]

- name: depend-of
  title: '"Depend of"'
  description: The wrong preposition after "depend".
  explanation: In English, something depends on something else.
  explanations:
    es: Spanish says "depender de", but English says "depend on".
    pt: Portuguese says "depender de", but English says "depend on".
    fr: French says "dépendre de", but English says "depend on".
    de: German says "abhängen von", but English says "depend on".
  example: It depends on the weather.
  mistake: It depends of the weather.
  match: (ANY@word of|from previous=depend|depends|depended|depending)
  correct: [replace word with "on"]
  rewrites:
    - from: (ANY@word on previous=depend|depends|depended|depending)
      edits: [replace word with "of"]

- name: listen-without-to
  title: '"Listen" or "wait" without its preposition'
  description: A direct object after "listen" or "wait", as in "listen music".
  explanation: English says "listen to" and "wait for" something.
  explanations:
    es: Spanish "escuchar" and "esperar" take a direct object, but English says "listen to" and "wait for".
    pt: Portuguese "ouvir" and "esperar" take a direct object, but English says "listen to" and "wait for".
    fr: French "écouter" and "attendre" take a direct object, but English says "listen to" and "wait for".
    zh: In Chinese these verbs take a direct object, but English says "listen to" and "wait for".
    ja: In Japanese these verbs take a direct object, but English says "listen to" and "wait for".
    ko: In Korean these verbs take a direct object, but English says "listen to" and "wait for".
  example: We listen to music.
  mistake: We listen music.
  match: (VERB lemma=listen|wait next=music|me|him|us|them|the|my)
  rewrites:
    - from: (VERB-P ... (VERB lemma=listen) (obl (NOUN|PRON|PROPN-P (case@word to) ... (ANY) ...)) ...)
      edits: [delete word]
    - from: (VERB-P ... (VERB lemma=wait) (obl (ANY-P (case@word for) ... (ANY me|him|her|us|them|you|bus|train|taxi|friend|friends) ...)) ...)
      edits: [delete word]

- name: repeated-object
  title: Extra pronoun in a relative clause
  description: A relative clause that repeats its noun as a pronoun, as in "the book that I read it".
  explanation: '"That" or "which" is already the object, so the clause takes no pronoun.'
  explanations:
    ar: Arabic repeats the noun as a pronoun in a relative clause, but in English "that" or "which" is already the object.
  example: This is the book that I bought.
  mistake: This is the book that I bought it.
  match: (acl:relcl (VERB-P (obj|mark@that that|which) (nsubj) ... (VERB@verb lemma!=give|call|make|tell|show|send) (obj@pronoun it|them) ...))
  correct: [delete pronoun]
  rewrites:
    - from: (NOUN-P ... (NOUN xpos=NN lemma=$thing) (acl:relcl (VERB-P (obj that|which) (nsubj) ... (VERB@verb lemma=$verb next=.|?|yesterday|is|was|last) ...)) ...)
      edits: [insert "it" after verb]
    - from: (NOUN-P ... (NOUN xpos=NN lemma=$thing) (acl:relcl (VERB-P (nsubj) ... (VERB@verb lemma=$verb next=.|?|yesterday|is|was|last) ... (!obj))) ...)
      edits: [insert "it" after verb]
  words:
    thing: bag book cake camera car computer dress film food gift hat house key letter money movie pen photo picture present song story thing watch
    verb: buy borrow eat find like lose love need read see take use want watch write

- name: although-but
  title: '"Although" with "but"'
  description: Both halves of a sentence carry a linking word, as in "Although it rained, but we went".
  explanation: English uses "although" or "but", never both in one sentence.
  explanations:
    zh: Chinese pairs "suiran" with "danshi", but English uses "although" or "but", never both.
    ar: Arabic pairs two linking words here, but English uses "although" or "but", never both.
  example: Although it was late, we went out.
  mistake: Although it was late, but we went out.
  match:
    - (root (ANY-P (advcl (ANY-P (mark@although although|though) ... (ANY) ...)) ... (cc@but but) ... (ANY) ...))
    - (root (ANY-P (mark@although although|though) ... (ANY) ... (conj (ANY-P ... (cc@but but) ... (ANY) ...)) ...))
  correct: [delete but]
  rewrites:
    - from: (root (ANY-P (advcl (ANY-P ... (mark although|though) ... (ANY) ...)) ... (nsubj@subject previous=,) ... (ANY) ...))
      edits: [insert "but" before subject]

- name: there-has
  title: '"There has" for "there is"'
  description: '"Have" used to say that something exists, as in "There has a park".'
  explanation: English says that something exists with "there is" or "there are".
  explanations:
    zh: Chinese "you" means both "have" and "there is", but English uses "there is" or "there are".
    pt: Portuguese "tem" means both "has" and "there is", but English uses "there is" or "there are".
  example: There is a park near my house.
  mistake: There has a park near my house.
  match: (ANY has|have previous=there next=a|an|many|some|no|two|three|several|lots)
  rewrites:
    - from: (root (ANY-P (expl there) (ANY@verb is|are|'s lemma=be next=a|an|many|some|no|two|three|several|lots) ...))
      edits: [replace verb with "have", inflect verb like verb]

- name: missing-past-tense
  title: Missing past tense
  description: A present-tense verb with a past time, as in "I go there yesterday".
  explanation: With a past time such as "yesterday", the verb must be in the past tense too.
  explanations:
    zh: Chinese shows the past with a time word alone, but an English verb must be in the past tense too.
  example: We visited the museum yesterday.
  mistake: We visit the museum yesterday.
  words:
    same-in-past: beat bet bid broadcast burst cast cost cut fit hit hurt knit let put quit read rid set shed shut slit spit split spread upset wet
    of-the-past: remember forget miss regret think know recall like love hate enjoy spend
  match:
    - (VERB-P ... (nsubj) ... (VERB@verb xpos=VBP|VBZ lemma!=$same-in-past lemma!=$of-the-past) ... (obl|advmod@time yesterday|ago) ... (!aux))
    - (VERB-P ... (obl|advmod@time yesterday|ago) ... (nsubj) ... (VERB@verb xpos=VBP|VBZ lemma!=$same-in-past) ... (!aux))
  correct: [inflect verb as VBD]
  rewrites:
    - from: (root (VERB-P ... (nsubj) ... (VERB@verb xpos=VBD lemma!=be lemma!=$same-in-past lemma!=$of-the-past) ... (obl|advmod yesterday|ago) ... (!aux)))
      edits: [inflect verb as VB]
    - from: (root (VERB-P ... (nsubj) ... (VERB@verb xpos=VBD lemma!=be lemma!=$same-in-past lemma!=$of-the-past) ... (obl (NOUN|PROPN-P (amod last) (ANY night|week|weekend|month|year|summer|winter|*day))) ... (!aux)))
      edits: [inflect verb as VB]

- name: very-with-verb
  title: '"Very" before a verb'
  description: '"Very" straight before a verb, as in "I very like it".'
  explanation: '"Very" cannot stand before a verb: say "really like" or "like it very much".'
  explanations:
    zh: 'Chinese "hen" can stand before a verb, but "very" cannot: say "really like" or "like it very much".'
    ja: 'Japanese "totemo" can stand before a verb, but "very" cannot: say "really like" or "like it very much".'
    ko: 'Korean "aju" can stand before a verb, but "very" cannot: say "really like" or "like it very much".'
  example: I really like this song.
  mistake: I very like this song.
  match: (ANY@word very next=like|likes|love|loves|enjoy|enjoys|want|wants|miss|hate|hope|need previous!=is|are|was|were|the|a|this|that)
  correct: [replace word with "really"]
  rewrites:
    - from: (VERB-P ... (nsubj) (advmod@word really) (VERB lemma=like|love|enjoy|want|miss|hate|hope|need) ... (!aux))
      edits: [replace word with "very"]

- name: go-to-home
  title: '"To" before "home" or "there"'
  description: An extra "to" before a word that shows direction by itself, as in "go to home".
  explanation: '"Home", "there", "abroad" and "shopping" follow "go" without "to".'
  explanations:
    ja: Japanese marks every destination with "ni", but "home", "there", "abroad" and "shopping" take no "to".
    ko: Korean marks every destination with "e", but "home", "there", "abroad" and "shopping" take no "to".
    es: Spanish says "ir a casa", but "home", "there", "abroad" and "shopping" take no "to".
    pt: Portuguese says "ir para casa", but "home", "there", "abroad" and "shopping" take no "to".
    ar: Arabic marks every destination with "ila", but "home", "there", "abroad" and "shopping" take no "to".
  example: I want to go home.
  mistake: I want to go to home.
  words:
    going: go goes going went gone come comes coming came
  match: (ANY@word to previous=$going next=home|there|here|abroad|shopping|swimming|fishing|skiing)
  correct: [delete word]
  rewrites:
    - from: (ANY@place home|abroad|shopping|swimming|fishing|skiing previous=$going next=.|?|!|now|early|yesterday|today|tomorrow|with|after|at|and|by|last|every|in|on)
      edits: [insert "to" before place]

- name: discuss-about
  title: '"Discuss about" and "marry with"'
  description: A preposition after a verb that takes a direct object, as in "discuss about it".
  explanation: '"Discuss" and "marry" take a direct object, with no preposition.'
  explanations:
    ja: The Japanese verbs take a particle meaning "about" or "with", but "discuss" and "marry" take a direct object.
    ko: The Korean verbs take a particle meaning "about" or "with", but "discuss" and "marry" take a direct object.
    zh: Chinese uses a word for "about" or "with" here, but "discuss" and "marry" take a direct object.
    es: Spanish says "discutir sobre" and "casarse con", but "discuss" and "marry" take a direct object.
  example: We discussed the problem.
  mistake: We discussed about the problem.
  match:
    - (ANY@word about previous=discuss|discusses|discussed|discussing)
    - (ANY@word with previous=marry|marries|marrying)
  correct: [delete word]
  rewrites:
    - from: (VERB-P ... (VERB lemma=discuss) (obj@object) ...)
      edits: [insert "about" before object]
    - from: (VERB-P ... (VERB marry|marries) (obj@object) ...)
      edits: [insert "with" before object]

- name: to-after-modal
  title: '"To" after "can" or "must"'
  description: An infinitive with "to" after a modal verb, as in "I must to go".
  explanation: After "can", "must" or "should", the verb has no "to".
  explanations:
    es: Spanish has an infinitive after "poder" and "deber", but after "can", "must" or "should" there is no "to".
    pt: Portuguese has an infinitive after "poder" and "dever", but after "can", "must" or "should" there is no "to".
    fr: French has an infinitive after "pouvoir" and "devoir", but after "can", "must" or "should" there is no "to".
    ar: Arabic links the two verbs with "an", but after "can", "must" or "should" there is no "to".
  example: You must wash your hands.
  mistake: You must to wash your hands.
  match: (ANY@modal can|must|should next=to xpos=MD deprel!=acl)
  rewrites:
    - from: (root (VERB-P ... (nsubj) (aux can|must|should) (VERB@verb) ...))
      edits: [insert "to" before verb]

- name: for-with-infinitive
  title: '"For" to give a purpose'
  description: '"For" before a plain verb, as in "I came for see you".'
  explanation: English gives a purpose with "to" and a verb, not with "for".
  explanations:
    es: Spanish gives a purpose with "para", but English uses "to" before a verb, not "for".
    pt: Portuguese gives a purpose with "para", but English uses "to" before a verb, not "for".
    fr: French gives a purpose with "pour", but English uses "to" before a verb, not "for".
  example: I went to the shop to buy some bread.
  mistake: I went to the shop for buy some bread.
  words:
    only-a-verb: ask buy eat find get give learn meet see speak tell bring make take know
  match: (ANY@word for next=$only-a-verb)
  correct: [replace word with "to"]
  rewrites:
    - from: (advcl (VERB-P (mark@word to previous!=order|as) (VERB $only-a-verb) ...))
      edits: [replace word with "for"]

- name: for-to
  title: '"For to"'
  description: '"For" before an infinitive, as in "I came for to see you".'
  explanation: English gives a purpose with "to" alone.
  explanations:
    es: Spanish has "para" before the infinitive, but English gives a purpose with "to" alone.
    pt: Portuguese has "para" before the infinitive, but English gives a purpose with "to" alone.
    fr: French has "pour" before the infinitive, but English gives a purpose with "to" alone.
  example: We stopped to eat some lunch.
  mistake: We stopped for to eat some lunch.
  match: (ANY@word for next=to previous!=looking|waiting|asked|hoped)
  correct: [delete word]
  rewrites:
    - from: (VERB-P ... (VERB lemma=go|come|stop form!=going) ... (advcl|xcomp (VERB-P (mark@to to previous!=order|as) (VERB) ...)) ...)
      edits: [insert "for" before to]

- name: want-that
  title: '"Want that"'
  description: A "that" clause after "want", as in "I want that you come".
  explanation: English says "want someone to do", not "want that someone does".
  explanations:
    es: Spanish says "quiero que", but English says "I want you to".
    pt: Portuguese says "quero que", but English says "I want you to".
    fr: French says "je veux que", but English says "I want you to".
    de: German says "ich will, dass", but English says "I want you to".
  example: I want you to come.
  mistake: I want that you come.
  match: (ANY that previous=want|wants|wanted next=i|you|he|she|we|they)
  rewrites:
    - from: (VERB-P ... (VERB lemma=want) (obj|iobj@person you) (xcomp (VERB-P (mark@to to) (VERB) ...)) ...)
      edits: [insert "that" before person, delete to]
    - from: (VERB-P ... (VERB lemma=want) (ccomp|xcomp (VERB-P (nsubj@person you) (mark@to to) (VERB) ...)) ...)
      edits: [insert "that" before person, delete to]

- name: be-before-verb
  title: Extra "am", "is" or "are"
  description: A form of "be" before a present-tense verb, as in "I am agree".
  explanation: '"Agree", "want" and "know" are verbs, so they need no "am", "is" or "are".'
  explanations:
    es: Spanish says "estoy de acuerdo", but "agree", like "want" and "know", is a verb and needs no "am" or "are".
    fr: French says "je suis d'accord", but "agree", like "want" and "know", is a verb and needs no "am" or "are".
    ar: '"Agree", "want" and "know" are full verbs in English, so they need no "am", "is" or "are".'
    ja: '"Am" and "are" do not mark the topic as "wa" does: a verb such as "want" or "agree" needs neither.'
    ko: '"Am" and "are" do not mark the topic as "neun" does: a verb such as "want" or "agree" needs neither.'
  example: I agree with you.
  mistake: I am agree with you.
  match: (AUX@word am|'m|are|'re next=agree|disagree|want|know|understand|believe|think)
  correct: [delete word]
  rewrites:
    - from: (root (VERB-P (nsubj i) (VERB@verb agree|disagree|want|know|understand|believe) ...))
      edits: [insert "am" before verb]
    - from: (root (VERB-P (nsubj we|they) (VERB@verb agree|disagree|want|know|understand|believe) ...))
      edits: [insert "are" before verb]

- name: interesting-for-interested
  title: '"Interesting" for "interested"'
  description: An -ing adjective for a feeling, as in "I am interesting in music".
  explanation: A person is "interested in" a thing; the thing is "interesting".
  explanations:
    ja: One Japanese word covers both, but a person is "interested in" a thing, and the thing is "interesting".
    ko: One Korean word can cover both, but a person is "interested in" a thing, and the thing is "interesting".
    zh: Chinese has no such endings, but a person is "interested in" a thing, and the thing is "interesting".
  example: I am interested in music.
  mistake: I am interesting in music.
  match: (ADJ-P ... (nsubj i|he|she|we|you) ... (ADJ@word interesting next=in) ...)
  correct: [replace word with "interested"]
  rewrites:
    - from: (ANY-P ... (nsubj i|he|she|we|you|they) ... (ANY@word interested next=in) ...)
      edits: [replace word with "interesting"]

- name: almost-for-most
  title: '"Almost" for "most"'
  description: '"Almost" straight before a noun, as in "almost people".'
  explanation: Say "most people" or "almost all people"; "almost" cannot stand before a noun alone.
  explanations:
    ja: Japanese "hotondo" means both, but "almost" cannot stand before a noun alone. Say "most".
    ko: Korean "geoui" is used more widely, but "almost" cannot stand before a noun alone. Say "most".
  example: Most students walk to school.
  mistake: Almost students walk to school.
  match: (ANY@word almost next=people|students|children|japanese|koreans|of)
  correct: [replace word with "most"]
  rewrites:
    - from: (nsubj (NOUN-P (amod@word most) (NOUN xpos=NNS) ...))
      edits: [replace word with "almost"]

- name: the-before-language
  title: '"The" before a language'
  description: An article before the name of a language, as in "I speak the English".
  explanation: The name of a language takes no article in English.
  explanations:
    ar: Arabic puts "al-" before the name of a language, but English uses no article.
    fr: French usually puts "le" before the name of a language, but English uses no article.
  example: She speaks English.
  mistake: She speaks the English.
  words:
    language: english french spanish german chinese japanese arabic korean italian russian portuguese
  match: (VERB-P ... (VERB lemma=speak|learn) (obj (ANY-P (det@article the) (ANY@language $language))) ...)
  correct: [delete article]
  rewrites:
    - from: (VERB-P ... (VERB lemma=speak) (obj@language (ANY-P (ANY $language next=.|?|!|well|very|fluently|at))) ...)
      edits: [insert "the" before language]

- name: as-for-than
  title: '"As" for "than"'
  description: '"As" after a comparative, as in "taller as me".'
  explanation: A comparative is followed by "than".
  explanations:
    de: German says "größer als", but an English comparative is followed by "than", not "as".
  example: My brother is taller than me.
  mistake: My brother is taller as me.
  words:
    comparative: better worse bigger smaller older younger taller shorter faster cheaper easier harder longer higher larger stronger heavier
  match: (ANY-P ... (ANY $comparative) (obl (ANY-P (case@word as) ... (PRON me|him|her|us|them|you|mine|yours) ...)) ...)
  correct: [replace word with "than"]
  rewrites:
    - from: (ANY@word than previous=$comparative next=me|him|us|them|mine|yours|ours)
      edits: [replace word with "as"]
    - from: (ADJ-P ... (cop) ... (ADJ $comparative) (obl (PROPN-P (case@word than) (PROPN))) ...)
      edits: [replace word with "as"]

- name: more-with-short-adjective
  title: '"More" with a short adjective'
  description: A comparative made with "more" in place of -er, as in "more big".
  explanation: Short adjectives make their comparative with -er, not with "more".
  explanations:
    es: Spanish always uses "más", but short English adjectives take -er.
    pt: Portuguese uses "mais", but short English adjectives take -er.
    fr: French uses "plus", but short English adjectives take -er.
  example: This box is bigger than that one.
  mistake: This box is more big than that one.
  words:
    short: big small old young tall fast cheap easy long high large good bad
  match: (ADJ-P ... (advmod@more more) (ADJ@adjective $short deprel!=amod) ...)
  correct: [delete more, inflect adjective as JJR]
  rewrites:
    - from: (ADJ@adjective xpos=JJR lemma=$short next=than)
      edits: [inflect adjective as JJ, insert "more" before adjective]

- name: perfect-with-past-time
  title: Present perfect with a finished time
  description: The present perfect with "yesterday" or "ago", as in "I have seen him yesterday".
  explanation: With a finished time such as "yesterday" or "ago", English uses the past simple.
  explanations:
    de: German uses the perfect for any past, but with "yesterday" or "ago" English needs the past simple.
    fr: The passé composé looks like the present perfect, but with "yesterday" or "ago" English needs the past simple.
  example: I saw him yesterday.
  mistake: I have seen him yesterday.
  match: (VERB-P ... (aux@have have|has|'ve) ... (VERB@verb xpos=VBN) ... (obl|advmod@time (ANY-P ... (ANY yesterday|ago previous!=long) (!case|mark))) ... (!aux xpos=MD) (!mark to))
  correct: [delete have, inflect verb as VBD]
  rewrites:
    - from: (root (VERB-P (nsubj i|we|they|you) (VERB@verb xpos=VBD lemma!=be|get) ... (obl|advmod (ANY-P ... (ANY yesterday|ago previous!=long) (!case))) ...))
      edits: [insert "have" before verb, inflect verb as VBN]
    - from: (root (VERB-P (nsubj he|she) (VERB@verb xpos=VBD lemma!=be|get) ... (obl|advmod (ANY-P ... (ANY yesterday|ago previous!=long) (!case))) ...))
      edits: [insert "has" before verb, inflect verb as VBN]

- name: will-in-time-clause
  title: '"Will" after "before" or "as soon as"'
  description: The future tense in a time clause, as in "I will call before I will leave".
  explanation: In a time clause, English uses the present tense for the future.
  explanations:
    fr: French uses the future in a time clause, but English uses the present.
  example: I will wait until you come.
  mistake: I will wait until you will come.
  match: (advcl (ANY-P (mark@word until|before|after|once) (nsubj) (aux@will will|'ll) ... (ANY) ...))
  rewrites:
    - from: (ANY-P ... (aux will|'ll) ... (ANY) ... (advcl (VERB-P (mark until|before|after) (nsubj i|you|we|they) (VERB@verb xpos=VBP) ...)) ...)
      edits: [insert "will" before verb]
