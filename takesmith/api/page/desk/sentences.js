// Where a take has its sentences, in its text and in its audio. They count from 1.

const LEAD_S = 3; // what stands in for a sentence, in a take that does not know its own
const TRAIL_S = 2;

/** The sentence that holds this place in the text, or null if the line is said whole. */
export function sentenceAt({ sentences }, offset) {
  return sentences.length ? Math.max(1, sentences.findLastIndex(({ start }) => start <= offset) + 1) : null;
}

/** What to play of a sentence. Failing that, of the audio around a `spot` that has times. */
export function stretchOfSentence(take, number, spot) {
  const sentence = take.sentences[number - 1];
  if (sentence?.end_s) return { from: sentence.start_s, until: sentence.end_s };
  return spot ? { from: Math.max(0, spot.start_s - LEAD_S), until: spot.end_s + TRAIL_S } : {};
}

/** A sentence's place in the text, with its quotation marks and punctuation. */
export function spanOfSentence({ sentences }, number, text) {
  const characters = [...text];
  const opening = (sentence) => {
    let at = sentence.start;
    while (/["'\p{Pi}\p{Ps}¿¡_*]/u.test(characters[at - 1] ?? "")) at--;
    return at;
  };
  const [own, next] = [sentences[number - 1], number && sentences[number]];
  return { start: own && number > 1 ? opening(own) : 0, end: next ? opening(next) : characters.length };
}
