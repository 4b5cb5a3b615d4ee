// Carries messages between an agent's shim and slimtui's Python process, one JSON line each way.
// It uses no Node, since Claude Code has none: `host` does the I/O.

const PROTOCOL = 1
const CONVERSATIONS = 16
const PAUSE_MS = 60_000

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

export function createLink() {
  let launch, child
  let queue = Promise.resolve()
  let timeouts = 0, pausedUntil = 0
  // What the process has of each conversation, least recently used first.
  const sent = new Map()

  function stop(host) {
    const stopped = child
    child = undefined
    sent.clear()
    Promise.resolve(stopped).then(one => one && host.close(one)).catch(() => {})
  }

  // The whole history is taken from the agent at each call, but only what differs is sent.
  function difference({ key, items }) {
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

  async function exchange(host, request, history) {
    child ??= host.start(launch)
    const message = { ...request, protocol: PROTOCOL, history: history && difference(history) }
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

  async function attempt(host, request, history) {
    if (Date.now() < pausedUntil) return {}
    const wasRunning = Boolean(child)
    if (!wasRunning) launch = JSON.parse(await host.readLaunch())
    const size = (request.texts ?? []).reduce((sum, text) => sum + text.length, 0)
    if (size > launch.maxCharacters) throw new Fault('size', size)
    try {
      const answer = await exchange(host, request, history)
      timeouts = 0
      if (answer.restart || (await child)?.answersOnce) stop(host)
      if (answer.fault) await report(host, new Fault(...answer.fault))
      return answer
    } catch (error) {
      // A process that died while idle costs no result.
      if (wasRunning && error.kind === 'exit') return attempt(host, request, history)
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

  return {
    // Never rejects: after a fault the answer is empty, and `slimtui status` tells why.
    ask(host, request, history) {
      queue = queue
        .then(() => attempt(host, request, history))
        .catch(error => report(host, error).then(() => ({})))
      return queue
    },
    report,
    close(host) {
      pausedUntil = Infinity
      stop(host)
    },
  }
}
