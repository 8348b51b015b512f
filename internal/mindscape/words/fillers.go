package words

import (
	"sync"

	"mycelium/internal/store/index/terms"
)

// greetings are the words that a person's name tends to follow.
var greetings = terms.Set(`
	hi hey hello hiya dear thanks bye goodbye cheers congrats congratulations
	wow yeah yep yes yup nope ok okay oh ah aw aww sorry welcome`)

// fillers are the words of conversation that say nothing of its subject, and the
// commonest function words of other European languages. Search must find them,
// so the index's stop words are far fewer.
var fillers = terms.Set(`
	absolutely actually afterward afterwards almost alone along already alright although always another
	anybody anymore anyone anything anytime anyway anyways anywhere apparently around away
	back basically besides best better bit btw certainly clearly completely
	currently definitely else enough especially etc even eventually ever every
	everybody everyone everything everywhere exactly far finally forward gonna
	gotta greatly haha hahaha hmm honestly however indeed instead kinda last lately later
	least less likely literally lol many may maybe much near nearly never next
	nobody none nothing often omg ones others otherwise overall per perhaps plenty
	plus pretty probably quite rather really recently right seriously several simply
	since somebody somehow someone something sometime sometimes somewhere soon
	still thx though throughout thus together totally toward towards truly
	typically ugh unless upon usually via wanna well whatever whenever whether
	whoa within without woah woohoo yay yet
	amazing awesome bad beautiful big cool crazy difference different done easier easy excited
	exciting fantastic fine fun glad good gorgeous great happy hard huge important
	impressive incredible interested interesting little long luck lucky new nice
	ouch people perfect possible proud pumped real special specific stoked super
	sure sweet tough true whole wonderful worries worth yea yum
	one two three four five six seven eight nine ten first second third
	ago today tomorrow tonight yesterday
	monday tuesday wednesday thursday friday saturday sunday
	aber als auch auf aus bei bin das dass dem den der des ein eine einen einem
	einer für habe haben ich ist mein meine mich mir mit nach nicht noch oder
	sich sie sind und von wenn wie wir wird zum zur
	au aux avec cette dans elle est les mais mes mon nous pas pour que qui sont
	suis sur une vous
	como con del ella esta este esto está las los más muy para pero por porque
	qué sus una uno
	che della gli non sono com dos mais meu minha não uma você
	dat een het ik maar mijn niet ook voor zijn
	был была было все для его если есть еще или как когда меня мне они так только уже что это`)

// fillerStems are fillers in every form: light verbs and vague nouns.
var fillerStems = func() map[string]bool {
	var r Reader
	return r.Stems(`
		able add agree appreciate ask become begin believe bet bring call chat check come
		consider continue enjoy ensure feel find get give go guess happen hear help hope
		include keep know let like look love make mean mention miss need please provide
		put remember remind say see seem send share show sound start stay suggest take
		talk tell thank think try understand use wait want wish wonder
		day example kind lot moment month part pic sort stuff thing time ton way week year guy`)
}()

// vagueStems are words that people use about any subject. One names a topic only
// beside a word that is not vague, as in "support group".
var vagueStems = sync.OnceValue(func() map[string]bool {
	return new(Reader).Stems(`
		accomplish achieve achievement additional address adjust advice affect allow amount answer apply approach
		area aspect assist avoid aware balance based basic belief benefit blast care case cause certain challenge
		chance change choice choose clarify clear close common complete concern confident confirm correct create
		current deal decide decision describe detail determined discuss due effect effective effort encourage
		encouragement end expect experience explain explore face fact factor feedback figure finish focus follow
		full future general goal grateful guidance guide handle helpful high hour idea impact implement improve
		improvement increase info information insight inspiration inspire inspiring involve issue item journey joy
		key keen large learn level life list main maintain manage matter meet mind minute motivate motivation
		move note number offer opportunity option overview passion past place plan point positive potential prepare
		present previous problem process progress proper question reach ready reason recent recommend
		recommendation reduce regarding related reply require response result review reward set situation small
		solution spend step strong struggle success successful suggestion summary support supportive term thought
		tip topic turn type unsure update useful value various version view work worry
		act concept image name necessary person photo picture pm word
		january february march april june july august september october november december`)
})

// beforeNouns and beforeVerbs are the English words that tell what kind of word follows.
var (
	beforeNouns = terms.Set(`a an the my our your his her their its of some any`)
	beforeVerbs = terms.Set(`to i we you they he she can could should would will must me been`)
)

// hanFillers are the Chinese characters that spell grammar.
const hanFillers = "的了是我你他她它们在和这那吗呢吧也就都很有不"

// adverbEndings mark the English adverbs that no noun ends like.
var adverbEndings = []string{
	"ously", "ically", "ially", "ually", "fully", "ingly", "edly", "ively", "ately", "ently", "ably", "ibly",
}
