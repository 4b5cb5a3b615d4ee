// For an agent that keeps its latest results at a compaction: a reference in one of them would
// outlive the lines that it stands for. The original goes into the log, in a field that is never
// sent, so it can be put back without Python and after a restart. `slimtui off` removes it.
import { textsOf, withTexts } from './link.mjs'

const REFERENCE = /(?<=«(?:output )?lines? [\d-]+) match [^;\n]+, between the lines above and below/g
const CHARACTERS_PER_TOKEN = 4

export const withoutReferences = text => text.replace(REFERENCE, ' omitted')

// The fields to log with a result.
export const keepOriginal = (content, served) =>
  textsOf(served).some(text => text.search(REFERENCE) >= 0) ? { slimtuiOriginal: textsOf(content) } : {}

// Gives a function that is to be called with each kept result, the newest first. The agent chose
// them by their slimmed size, so all beyond `keptTokens` would have been summarised anyway.
export function restorer(keptTokens) {
  let room = keptTokens * CHARACTERS_PER_TOKEN
  return (served, { slimtuiOriginal: original } = {}) => {
    const texts = textsOf(served)
    if (original?.length !== texts.length) return served
    const fits = room > 0
    room -= original.join('').length
    return withTexts(served, fits ? original : texts.map(withoutReferences))
  }
}
