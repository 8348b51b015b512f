package terms

import "strings"

// stopWords are indexed like any other word, so that phrases and queries made
// only of them still match. Other queries leave them out.
var stopWords = Set(`
	a about above after again against all also am an and any are arent as at be
	because been before being below between both but by can cannot cant could
	couldnt did didnt do does doesnt doing dont down during each few for from
	further had hadnt has hasnt have havent having he her here hers herself him
	himself his how i if in into is isnt it its itself just me might more most
	must my myself no nor not now of off on once only or other our ours ourselves
	out over own same shall she should shouldnt so some such than that the their
	theirs them themselves then there these they this those through to too under
	until up us very was wasnt we were werent what when where which while who
	whom whose why will with wont would wouldnt you your yours yourself yourselves`)

// irregularForms maps the plurals and past forms that no stemmer can undo to
// their base: a question asks what someone did "buy", and the answer says
// "bought". Forms that are common words in their own right (left, rose, bit,
// ground, lives) are not listed.
var irregularForms = func() map[string]string {
	forms := map[string]string{}
	for entry := range strings.FieldsSeq(`
		child:children person:people man:men woman:women foot:feet tooth:teeth
		mouse:mice goose:geese wife:wives knife:knives wolf:wolves shelf:shelves
		half:halves loaf:loaves calf:calves thief:thieves scarf:scarves bus:buses
		grandchild:grandchildren analysis:analyses crisis:crises thesis:theses
		diagnosis:diagnoses criterion:criteria phenomenon:phenomena index:indices
		matrix:matrices quiz:quizzes cactus:cacti fungus:fungi
		become:became begin:began,begun bite:bitten blow:blew,blown
		break:broke,broken bring:brought build:built burn:burnt buy:bought
		catch:caught choose:chose,chosen come:came deal:dealt dig:dug
		draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven
		eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
		fly:flew,flown forget:forgot,forgotten forgive:forgave,forgiven
		freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes
		grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept
		know:knew,known learn:learnt lend:lent lose:lost make:made mean:meant
		meet:met pay:paid ride:rode,ridden ring:rang run:ran say:said see:saw,seen
		seek:sought sell:sold send:sent shake:shook,shaken shoot:shot show:shown
		sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent
		stand:stood steal:stole,stolen stick:stuck swim:swam,swum take:took,taken
		teach:taught tear:tore,torn tell:told think:thought throw:threw,thrown
		understand:understood wake:woke,woken wear:wore,worn win:won
		write:wrote,written`) {
		base, list, _ := strings.Cut(entry, ":")
		for form := range strings.SplitSeq(list, ",") {
			forms[form] = base
		}
	}
	return forms
}()

// Set returns the words of a list that has white space between them.
func Set(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
