// Every phrase in Finnish and in English. {0} and {1} are filled in.

const PHRASES = {
  otherLanguage: ["In English", "Suomeksi"],
  close: ["Sulje", "Close"],
  cancel: ["Peruuta", "Cancel"],
  showMore: ["Näytä lisää", "Show more"],
  project: ["Malli", "Model"],
  labelLanguage: ["Asiasanojen kieli", "Language of the labels"],
  labelsIn: ["termit: {0}", "labels: {0}"],
  text: ["Teksti", "Text"],
  percent: ["{0} %", "{0}%"],
  offline: [
    "Palvelimeen ei saada yhteyttä. Viimeisin muutos ei ehkä tallentunut.",
    "The server cannot be reached. The latest change may not have been saved.",
  ],
  failed: ["Tämä ei onnistunut: {0}", "That did not work: {0}"],

  whoAreYou: ["Kuka kuvailee?", "Who is reviewing?"],
  name: ["Nimi, joka tallennetaan päätöksiin", "The name to store with your decisions"],
  token: ["Palvelimen käyttöavain", "The server's token"],
  wrongToken: ["Käyttöavain ei kelvannut.", "That token was not accepted."],
  changeName: ["Vaihda nimeä", "Change your name"],
  proceed: ["Jatka", "Continue"],

  queue: ["Jono", "Queue"],
  show: ["Näytä", "Show"],
  open: ["Odottaa", "Waiting"],
  others: ["Muiden", "By others"],
  done: ["Valmiit", "Finished"],
  uncertainFirst: ["Epävarmimmat ensin", "Least certain first"],
  certainty: ["varmuus {0}", "certainty {0}"],
  noDocuments: ["Ei asiakirjoja.", "No documents."],
  newDocument: ["Uusi asiakirja", "New document"],
  welcome: ["Mistä teksti kertoo?", "What is the text about?"],
  welcomeHelp: [
    "Liitä teksti tai pudota tiedostoja tähän ikkunaan. Asiasana ehdottaa, sinä päätät.",
    "Paste a text, or drop files on this window. Asiasana suggests, and you decide.",
  ],
  pasteHere: ["Liitä teksti tähän", "Paste the text here"],
  suggest: ["Ehdota asiasanoja", "Suggest subjects"],
  chooseFiles: ["Valitse tiedostoja…", "Choose files…"],
  formats: [
    "PDF, Word, ODT, HTML ja teksti, tai kokonainen aineisto: MARC, Dublin Core, Excel, CSV, JSON Lines. Asiakirjat tallennetaan tämän palvelimen jonoon.",
    "PDF, Word, ODT, HTML and text, or a whole corpus: MARC, Dublin Core, Excel, CSV, JSON Lines. Documents are stored in this server's queue.",
  ],
  reading: ["Luetaan…", "Reading…"],
  queued: ["Uusia asiakirjoja: {0}. Jonossa ennestään: {1}.", "New documents: {0}. Already there: {1}."],
  unreadable: ["Lukematta jäi {0}:", "{0} could not be read:"],
  remove: ["Poista", "Remove"],
  removeTitle: ["Poistetaanko asiakirja?", "Remove this document?"],
  removeHelp: [
    "”{0}” ja kaikkien kuvailijoiden sitä koskevat päätökset poistetaan pysyvästi.",
    "“{0}” and everyone's decisions on it will be erased for good.",
  ],
  removed: ["Asiakirja poistettiin.", "The document was removed."],
  alsoBy: ["myös: {0}", "also reviewed by {0}"],
  finishedAt: ["valmis {0}", "finished {0}"],

  subjects: ["Asiasanat", "Subjects"],
  accept: ["Hyväksy", "Accept"],
  reject: ["Hylkää", "Reject"],
  acceptDone: ["Hyväksytty: {0}", "Accepted: {0}"],
  rejectDone: ["Hylätty: {0}", "Rejected: {0}"],
  clearDone: ["Päätös poistettu: {0}", "Cleared: {0}"],
  swapped: ["Vaihdettu: {0} → {1}", "Swapped: {0} → {1}"],
  added: ["lisätty", "added"],
  given: ["tietueessa", "in the record"],
  keyword: ["vapaa avainsana", "free keyword"],
  mentions: ["{0}× tekstissä", "{0}× in the text"],
  mentionAt: ["Maininta {0}/{1}: {2}", "Mention {0} of {1}: {2}"],
  noSuggestions: ["Ei ehdotuksia. Hae asiasanoja yltä.", "No suggestions. Search for subjects above."],
  addSubject: ["Lisää asiasana", "Add a subject"],
  addSubjectHint: ["Lisää asiasana tai avainsana  ( / )", "Add a subject or a keyword  ( / )"],
  addKeyword: ["Lisää vapaana avainsanana", "Add as a free keyword"],
  undo: ["Kumoa", "Undo"],
  undone: ["Kumottu.", "Undone."],
  copyMarc: ["Kopioi MARC", "Copy MARC"],
  copied: ["MARC-kenttiä kopioitu: {0}", "MARC fields copied: {0}"],
  nothingAccepted: ["Hyväksy ensin asiasanoja.", "Accept some subjects first."],
  finish: ["Valmis ({0})", "Finish ({0})"],
  reopen: ["Avaa uudelleen", "Reopen"],
  finished: ["Valmis: {0}", "Finished: {0}"],

  hierarchy: ["Paikka sanastossa", "Place in the vocabulary"],
  broader: ["Laajempi", "Broader"],
  narrower: ["Suppeampi", "Narrower"],
  related: ["Liittyvä", "Related"],
  noLinks: ["Käsitteellä ei ole tällaista suhdetta.", "The concept has no such link."],
  swapFor: ["Vaihda tilalle: {0}", "Swap for {0}"],
  notInVocabulary: ["Ei kuulu sanastoon.", "Not in the vocabulary."],
  why: ["Miksi?", "Why?"],
  whyNot: ["Miksi ei?", "Why not?"],
  factors: ["Mikä puhuu vastaan ja mikä puolesta", "What speaks against it, and what for it"],
  speaksFor: ["puolesta {0}", "for, {0}"],
  speaksAgainst: ["vastaan {0}", "against, {0}"],
  learned: [
    "Nämä ovat mallin omat perustelut. Kuvailijoiden päätökset huomioiden todennäköisyys on nyt {0}.",
    "These are the model's own reasons. With what reviews have taught, the probability is now {0}.",
  ],

  export: ["Vie", "Export"],
  exportHelp: ["Mukaan tulevat valmiiksi merkityt asiakirjat.", "Finished documents are included."],
  nothingFinished: ["Yhtään asiakirjaa ei ole vielä merkitty valmiiksi.", "No document has been finished yet."],
  content: ["Sisältö", "Content"],
  subjectsContent: ["Hyväksytyt asiasanat", "Accepted subjects"],
  dspaceContent: ["DSpacen tuontitiedosto", "A file to import into DSpace"],
  corpusContent: ["Opetusaineisto: tekstit ja asiasanat", "Training corpus: texts and subjects"],
  decisionsContent: ["Päätösloki: kuka ja milloin", "Decision log: who and when"],
  format: ["Tiedostomuoto", "Format"],
  reviewer: ["Kuvailija", "Reviewer"],
  everyone: ["Kaikki yhdessä", "Everyone together"],
  download: ["Lataa", "Download"],
  consistency: ["Kuvailijoiden yhdenmukaisuus", "Consistency between reviewers"],
  shared: ["{0} (yhteisiä asiakirjoja: {1})", "{0} (shared documents: {1})"],

  keys: ["Pikanäppäimet", "Keys"],
  useKeys: ["Kirjainnäppäimet käytössä", "Use the letter keys"],
  keyMove: ["Edellinen tai seuraava asiasana", "Previous or next subject"],
  keyClear: ["Poista päätös", "Clear the decision"],
  keyBroader: ["Vaihda laajempaan käsitteeseen", "Swap for a broader concept"],
  keyNarrower: ["Vaihda suppeampaan käsitteeseen", "Swap for a narrower concept"],
  keyMention: ["Seuraava maininta tekstissä", "Next mention in the text"],
  keyWhyNot: ["Haussa: miksi tätä ei ehdotettu?", "In the search: why was this not suggested?"],
  keyFinish: ["Merkitse valmiiksi ja avaa seuraava", "Finish, and open the next"],
  keySkip: ["Edellinen tai seuraava asiakirja", "Previous or next document"],

  rater: ["Arvioija: {0}", "Rater: {0}"],
  rated: ["Arvioitu {0}/{1}", "{0} of {1} rated"],
  documentOf: ["Asiakirja {0}/{1}", "Document {0} of {1}"],
  ratingHelp: [
    "Vastaus tallentuu heti. Voit vastata myös numeronäppäimillä; 0 poistaa vastauksen.",
    "Each answer is saved at once. Number keys work too, and 0 takes an answer back.",
  ],
  previous: ["Edellinen", "Previous"],
  next: ["Seuraava", "Next"],
  allRated: ["Kaikki on arvioitu. Kiitos!", "Everything is rated. Thank you!"],
};

export function say(key, ...values) {
  const phrase = PHRASES[key][document.documentElement.lang === "fi" ? 0 : 1];
  return phrase.replace(/\{(\d)\}/g, (_, place) => values[place]);
}

export const percent = (share) => say("percent", Math.round(100 * share));

/** Set the page's language, and word the elements that name a phrase. */
export function speak(language) {
  document.documentElement.lang = language;
  const targets = { say: "textContent", name: "ariaLabel", hint: "title", placeholder: "placeholder" };
  for (const [kind, property] of Object.entries(targets)) {
    for (const node of document.querySelectorAll(`[data-${kind}]`)) node[property] = say(node.dataset[kind]);
  }
}
