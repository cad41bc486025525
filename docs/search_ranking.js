// Sphinx ranks the results of a search by this object. It would list equal matches by the alphabet,
// and the pages that mention nearly everything would then hide the page about the topic.
var Scorer = {
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
  score([page, , , , score]) {
    if (/^(index|changelog|architecture|benchmarks)$/.test(page)) return score * 0.3;
    return /^(api|commands)/.test(page) ? score * 0.8 : score;
  },
};
