// Carries messages between an agent's shim and slimtui's Python process, one JSON line each way.
// It uses no Node, since Claude Code has none: `host` does the I/O. The messages are those of
// live_protocol.py, and `slimtui off` removes it.

const PROTOCOL = 1
const CONVERSATIONS = 16
const PAUSE_MS = 60_000
// Only a call that holds a marker or an original's path is worth the wait for an answer.
const WORTH_CHECKING = /[«⟪]|dsh-token-slim|slimtui-results/

export const COMMAND = {
  name: 'slimtui',
  description: "Show the saving, the context's size and the cost of the next request",
}

export class Fault extends Error {
  constructor(kind, detail) {
    super(String(detail))
    this.kind = kind
  }
}

const isText = block => block?.type === 'text' && typeof block.text === 'string'

export const textsOf = content =>
  typeof content === 'string' ? [content] : (content ?? []).filter(isText).map(block => block.text)

export function withTexts(content, texts) {
  const fit = texts.length === textsOf(content).length && texts.every(t => typeof t === 'string')
  if (!fit) throw new Fault('shape', 'the answer does not fit the result')
  if (typeof content === 'string') return texts[0]
  let index = 0
  return content.map(block => (isText(block) ? { ...block, text: texts[index++] } : block))
}

export const callItem = (id, tool, given) =>
  ['call', id, tool, typeof given === 'string' ? given : JSON.stringify(given ?? {})]

export const resultItem = (id, failed, texts) => ['result', id, failed === true, ...texts]

// Each method takes `session`, a function that gives { session, cwd, items } and, where the agent
// has them, { subagent, log, promptTokens, limits }. The items are the calls and results that the
// model still has.
// None rejects: after a fault the answer changes nothing, and `slimtui status` tells why.
export function createLink() {
  let launch, child
  let queue = Promise.resolve()
  let timeouts = 0, pausedUntil = 0
  const runningSince = Date.now() / 1000
  // Results that the process has not heard of, and those that failed since one was last slimmed.
  let missed = 0, failures = 0
  let warning, shown, clearings = 0
  let dropsResults = false
  // What the process has of each conversation, least recently used first.
  const sent = new Map()

  function stop(host) {
    const stopped = child
    child = undefined
    sent.clear()
    Promise.resolve(stopped).then(one => one && host.close(one)).catch(() => {})
  }

  // The whole history is taken from the agent at each call, but only what differs is sent.
  function difference({ session, subagent, items }) {
    const key = `${session} ${subagent ?? ''}`
    const before = sent.get(key) ?? []
    const same = (a, b) => a.length === b?.length && a.every((value, index) => value === b[index])
    let kept = 0
    while (kept < items.length && same(items[kept], before[kept])) kept++
    sent.delete(key)
    sent.set(key, items)
    const forget = sent.size > CONVERSATIONS ? sent.keys().next().value : undefined
    sent.delete(forget)
    return { key, kept, added: items.slice(kept), forget }
  }

  async function converse(host, starting, line) {
    const running = await starting
    // Why a write failed shows in how the process ended.
    await host.send(running, line).catch(() => {})
    let answer = ''
    while (!answer.endsWith('\n')) answer += await host.read(running)
    return JSON.parse(answer)
  }

  async function exchange(host, request, about) {
    child ??= host.start(launch)
    const message = {
      ...request,
      ...(about && { ...about, items: undefined, history: difference(about), runningSince }),
      protocol: PROTOCOL,
      language: launch.language,
      missed,
    }
    let cancel
    const late = new Promise((_, reject) => {
      cancel = host.after(launch.timeoutMs, () => reject(new Fault('timeout', launch.timeoutMs)))
    })
    try {
      return await Promise.race([converse(host, child, JSON.stringify(message) + '\n'), late])
    } catch (error) {
      stop(host)
      throw error
    } finally {
      cancel()
    }
  }

  async function attempt(host, request, about) {
    if (Date.now() < pausedUntil) return { isPaused: true }
    const wasRunning = Boolean(child)
    if (!wasRunning) {
      // The file is gone after `slimtui off`.
      const text = await host.readLaunch().catch(() => undefined)
      launch = text && JSON.parse(text)
      if (!launch) return {}
    }
    const size = (request.texts ?? []).reduce((sum, text) => sum + text.length, 0)
    if (size > launch.maxCharacters) return report(host, new Fault('size', size)).then(() => ({}))
    try {
      const answer = await exchange(host, request, about)
      timeouts = missed = 0
      dropsResults = answer.dropsResults ?? dropsResults
      if (answer.restart || (await child)?.answersOnce) stop(host)
      if (answer.fault) await report(host, new Fault(...answer.fault))
      return answer
    } catch (error) {
      // A process that died while idle costs no result.
      if (wasRunning && error.kind === 'exit') return attempt(host, request, about)
      // One that always hangs must not slow every call.
      if (error.kind === 'timeout' && ++timeouts > 1) pausedUntil = Date.now() + PAUSE_MS
      throw error
    }
  }

  async function report(host, error) {
    const fault = { time: Date.now() / 1000, kind: error?.kind ?? 'shape' }
    const detail = String(error?.message).slice(-600)
    try {
      await host.overwrite(launch.errorFile, JSON.stringify({ ...fault, detail }))
    } catch {}
  }

  async function send(host, request, session) {
    const about = await session?.()
    const answer = queue.then(() => attempt(host, request, about))
    queue = answer.catch(() => {})
    return answer
  }

  function showStatus(host) {
    const text = failures > 1 ? launch?.failingText : warning
    try {
      if (text !== shown) host.showStatus?.((shown = text))
    } catch {}
  }

  const ask = (host, request, session) =>
    send(host, request, session).catch(error => report(host, error).then(() => ({})))

  return {
    ask,
    report,

    // Whether the process wants a message before each request.
    get dropsResults() {
      return dropsResults
    },

    // The content that the model is to get. `result` has { call, failed, tool, content }.
    async slim(host, { content, ...result }, session) {
      try {
        const answer = await send(host, { kind: 'result', ...result, texts: textsOf(content) }, session)
        if (answer.isPaused) missed++
        if (answer.fault) failures++
        if (!answer.texts) return content
        const slimmed = withTexts(content, answer.texts)
        failures = 0
        return slimmed
      } catch (error) {
        missed++
        failures++
        await report(host, error)
        return content
      } finally {
        showStatus(host)
      }
    },

    // Before a tool runs: { refusal } for the model, or { arguments } to use instead, or {}.
    async check(host, tool, given, session) {
      const text = callItem('', tool, given).at(-1)
      if (!WORTH_CHECKING.test(text)) return {}
      const answer = await ask(host, { kind: 'call', tool, arguments: text }, session)
      return { refusal: answer.refusal, arguments: answer.arguments && JSON.parse(answer.arguments) }
    },

    // What `/slimtui` shows. Its warning goes to the status line, until `clearWarning`.
    async summary(host, usage, session) {
      const before = clearings
      const answer = await ask(host, { kind: 'summary', ...usage }, session)
      if (clearings === before) warning = answer.warning
      showStatus(host)
      return answer.text ?? launch?.failingText ?? 'slimtui is off.'
    },

    clearWarning(host) {
      clearings++
      warning = undefined
      showStatus(host)
    },

    close(host) {
      pausedUntil = Infinity
      stop(host)
    },
  }
}
