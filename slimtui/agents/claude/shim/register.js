// slimtui's mod for Claude Code. Python makes the decisions; `slimtui off` removes it.
import { COMMAND, Fault, callItem, createLink, resultItem, textsOf } from './link.mjs'

// One write takes 4 MiB at most, and a character takes three bytes at most.
const PIECE = 1_000_000
const MOST_LOGGED = 4096
const UNREAD = /^<tool_use_error>File has not been read yet/

// The texts of each result as the log has them, by call id.
const logged = new Map()
// The messages of each running subagent. Claude Code does not give those of a workflow's.
const appended = new Map()
const link = createLink()

async function runOnce($, { command, options, stdin }) {
  const { exitCode, stdout, stderr } = await $.process.run(command, { ...options, stdin })
  if (!stdout.endsWith('\n')) throw new Error(`${exitCode} ${stderr}`)
  return { stream: 'stdout', text: stdout }
}

function hostOf($) {
  return {
    readLaunch: () => $.fs.read(`${$.plugin.root}/hooks/launch.json`),
    async start({ command, home, emptiedVariables }) {
      const options = { cwd: home, env: Object.fromEntries(emptiedVariables.map(n => [n, ''])) }
      try {
        const { token } = await $.process.open({ argv: command, ...options })
        return { token, errors: '' }
      } catch {
        // An older Claude Code cannot hold a process open, so each call starts one.
        return { command, options, answersOnce: true }
      }
    },
    async send(child, text) {
      if (child.answersOnce) return void (child.stdin = text)
      for (let start = 0, end; start < text.length; start = end) {
        end = start + PIECE + (text.codePointAt(start + PIECE - 1) > 0xffff)
        await $.process.send({ token: child.token, text: text.slice(start, end) })
      }
    },
    async read(child) {
      const reading = child.answersOnce ? runOnce($, child) : $.process.read({ token: child.token })
      const { exit, stream, text } = await reading.catch(error => {
        throw new Fault('exit', error.message)
      })
      if (exit) throw new Fault('exit', `${exit.code ?? exit.signal} ${child.errors}`)
      if (stream === 'stdout') return text
      child.errors = text
      return ''
    },
    close: ({ token }) => token && $.process.close({ token }),
    after(ms, act) {
      const timer = $.clock.after(ms, act)
      return () => timer.cancel()
    },
    async overwrite(path, text) {
      if (await $.fs.exists(path)) await $.fs.write(path, text)
    },
    showStatus: text => $.ui.status(text),
  }
}

const isResult = block => block.type === 'tool_result'

// For some models a request has a result trimmed, with reminders added. The ledger replays the log,
// so the log's text stands in wherever the model still has all of it.
function asLogged(block) {
  const texts = textsOf(block.content)
  const stored = logged.get(block.tool_use_id) ?? texts
  const request = texts.join('')
  return stored.every(text => text === request || request.includes(text.trim())) ? stored : texts
}

async function itemsOf($, agentId) {
  const given = await $.session.messages({ as: 'api', agentId })
  const messages = Array.isArray(given) ? given : (appended.get(agentId) ?? [])
  const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []))
  const isKnown = block => !isResult(block) || logged.has(block.tool_use_id)
  if (messages === given && !blocks.every(isKnown)) {
    const rows = await $.session.messages({ agentId })
    const found = new Map(rows.flatMap(row => row.toolResults ?? []).map(r => [r.tool_use_id, r.text]))
    for (const { tool_use_id: id, content } of blocks.filter(block => !isKnown(block))) {
      const texts = textsOf(content)
      logged.set(id, texts.length === 1 && found.has(id) ? [found.get(id)] : texts)
    }
  }
  const items = blocks.flatMap(block => {
    if (isResult(block)) return [resultItem(block.tool_use_id, block.is_error, asLogged(block))]
    return block.type === 'tool_use' ? [callItem(block.id, block.name, block.input)] : []
  })
  if (logged.size > MOST_LOGGED) logged.clear()
  return items
}

// An older Claude Code names the log only in the events of command hooks.
let namedLog = ''

async function logOf($) {
  try {
    return (await $.session.info()).transcriptPath
  } catch {
    return namedLog
  }
}

// It takes tens of milliseconds, so it is looked up while the user types, and for a new model.
const thresholds = new Map()

async function thresholdOf($) {
  const model = await $.session.model()
  if (!thresholds.has(model)) thresholds.set(model, $.session.usage({ breakdown: 'summary' }))
  return (await thresholds.get(model)).context.breakdown?.autoCompactThreshold
}

// Looked up once in a turn.
let deferred

async function deferredOf($) {
  const { home } = JSON.parse(await hostOf($).readLaunch())
  const settings = await $.fs.read(`${home}/slimtui/settings.json`)
  return [...(JSON.parse(settings.trim()).controls?.deferTools ?? [])]
}

async function promptTokensOf($, agentId) {
  if (!agentId) return (await $.session.usage()).context.tokens
  const listed = (await $.agent.list()).find(agent => agent.id === agentId)
  return listed?.tokenCount ?? Math.round(JSON.stringify(appended.get(agentId) ?? '').length / 3)
}

async function about($, subagent) {
  const [items, session, cwd, log, promptTokens, compactsAt] = await Promise.all([
    itemsOf($, subagent),
    $.session.id(),
    $.session.cwd(),
    logOf($),
    promptTokensOf($, subagent).catch(() => undefined),
    thresholdOf($).catch(() => undefined),
  ])
  return { items, session, cwd, log, subagent, promptTokens, limits: { compactsAt } }
}

async function summary($) {
  const [{ promptCache: cache }, model] = await Promise.all([$.session.usage(), $.session.model()])
  const left = cache?.expiresAt && Math.max(0, cache.expiresAt - (await $.clock.now())) / 1000
  const usage = { model, cacheLifetime: cache?.ttl, cacheSecondsLeft: left }
  return link.summary(hostOf($), usage, () => about($))
}

let isInteractive = false, cacheTimer

// When the cache expires, the summary's warning goes to the status line.
async function watchCache($, expiresAt) {
  const left = Math.max(0, expiresAt - (await $.clock.now()))
  cacheTimer?.cancel()
  cacheTimer = $.clock.after(left + 1000, () => summary($).catch(() => {}))
}

async function warmUp($) {
  await link.ask(hostOf($), { kind: 'start' })
  // A resumed conversation's cache may be long gone.
  if (isInteractive && (await $.session.usage()).context.tokens) await summary($)
  await thresholdOf($)
}

async function slim($, row) {
  const content = []
  for (const block of row.message.content) {
    const result = { call: block.tool_use_id, tool: row.origin?.tool, failed: block.is_error === true }
    const served = isResult(block)
      ? await link.slim(hostOf($), { ...result, content: block.content }, () => about($, row.agentId))
      : block.content
    content.push(served === block.content ? block : { ...block, content: served })
  }
  const isSame = content.every((block, index) => block === row.message.content[index])
  return isSame ? row : { ...row, message: { ...row.message, content } }
}

// After a resume, a file whose read was slimmed counts as unread. The model does not see this Read.
async function readAgain($, { file_path: path, agentId }) {
  const { isUnchanged } = await link.ask(hostOf($), { kind: 'unread', path }, () => about($, agentId))
  if (isUnchanged && agentId) await $.agent.call({ tool: 'Read', input: { file_path: path }, agentId })
  if (isUnchanged && !agentId) await $.tool.call({ tool: 'Read', file_path: path })
  return isUnchanged
}

export function register(on) {
  on('session.start', async ($, event, next) => {
    isInteractive = event.isInteractive
    // Not awaited: Python starts while the user types.
    warmUp($).catch(() => {})
    await $.command.register({ ...COMMAND, immediate: true }).catch(() => {})
    return next(event)
  })
  on('command.run', { command: 'slimtui' }, async $ => {
    // The model would read a text in the answer.
    for (const line of (await summary($)).split('\n')) $.ui.log(line)
    return {}
  })
  on('session.measure', { changed: 'promptCache' }, async ($, event, next) => {
    if (isInteractive && event.promptCache?.expiresAt) await watchCache($, event.promptCache.expiresAt)
    return next(event)
  })
  on('turn.start', ($, event, next) => {
    if (!event.agentId) {
      deferred = undefined
      cacheTimer?.cancel()
      link.clearWarning(hostOf($))
    }
    return next(event)
  })
  on('session.end', ($, event, next) => {
    cacheTimer?.cancel()
    link.clearWarning(hostOf($))
    return next(event)
  })
  on('tool.describe', async ($, event, next) => {
    deferred ??= deferredOf($).catch(() => [])
    const isDeferred = (await deferred).includes(event.tool) && event.tool !== 'ToolSearch'
    return isDeferred ? { ...(await next(event)), isDeferred } : next(event)
  })
  on('classic.UserPromptSubmit', ($, event, next) => {
    namedLog = event.transcript_path
    return next(event)
  })
  on('tool.call', async ($, call, next) => {
    const { tool, tool_use_id, agentId, ...given } = call
    const checked = await link.check(hostOf($), tool, given, () => about($, agentId))
    if (checked.refusal) return { deny: checked.refusal }
    const answer = await next(checked.arguments ? { ...call, ...checked.arguments } : call)
    const isUnread = answer.isError && given.file_path && UNREAD.test(answer.text)
    return isUnread && (await readAgain($, call).catch(() => false)) ? next(call) : answer
  })
  on('session.append', { door: 'tool-result' }, async ($, row, next) => {
    const kept = await next(await slim($, row))
    for (const block of kept.message?.content.filter(isResult) ?? []) {
      logged.set(block.tool_use_id, textsOf(block.content))
    }
    return kept
  })
  on('session.append', { agentId: /./ }, async ($, row, next) => {
    const kept = await next(row)
    if (!appended.has(row.agentId)) appended.set(row.agentId, [])
    if (kept.message) appended.get(row.agentId).push(kept.message)
    return kept
  })
  on('session.compact', { agentId: /./ }, async ($, event, next) => {
    const compacted = await next(event)
    if (event.trigger !== 'precompute') appended.delete(event.agentId)
    return compacted
  })
  on('turn.complete', ($, event, next) => {
    appended.delete(event.agentId)
    if (isInteractive && !event.agentId) {
      thresholds.clear()
      thresholdOf($).catch(() => {})
    }
    return next(event)
  })
}
