// slimtui's mod for Claude Code. It only carries messages; `slimtui off` removes it.
import { Fault, createLink, textsOf, withTexts } from './link.mjs'

// One write takes 4 MiB at most, and a character takes three bytes at most.
const PIECE = 1_000_000
const MOST_LOGGED = 4096

// The texts of each result as the log has them, by call id.
const logged = new Map()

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

async function historyOf($, agentId) {
  const messages = await $.session.messages({ as: 'api', agentId })
  const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []))
  const isKnown = block => !isResult(block) || logged.has(block.tool_use_id)
  if (!blocks.every(isKnown)) {
    const rows = await $.session.messages({ agentId })
    const found = new Map(rows.flatMap(row => row.toolResults ?? []).map(r => [r.tool_use_id, r.text]))
    for (const { tool_use_id: id, content } of blocks.filter(block => !isKnown(block))) {
      const texts = textsOf(content)
      logged.set(id, texts.length === 1 && found.has(id) ? [found.get(id)] : texts)
    }
  }
  const items = blocks.flatMap(block => {
    if (isResult(block)) return [['result', block.tool_use_id, block.is_error === true, ...asLogged(block)]]
    return block.type === 'tool_use' ? [['call', block.id, block.name, JSON.stringify(block.input)]] : []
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

async function slim($, link, row) {
  const asked = [historyOf($, row.agentId), $.session.id(), $.session.cwd(), logOf($)]
  const [items, session, cwd, log] = await Promise.all(asked)
  const history = { key: `${session} ${row.agentId ?? ''}`, items }
  const about = { session, cwd, subagent: row.agentId, log }
  const content = []
  for (const block of row.message.content) {
    const request = isResult(block) && {
      kind: 'result',
      ...about,
      tool: row.origin?.tool,
      call: block.tool_use_id,
      failed: block.is_error === true,
      texts: textsOf(block.content),
    }
    const { texts } = request ? await link.ask(hostOf($), request, history) : {}
    content.push(texts ? { ...block, content: withTexts(block.content, texts) } : block)
  }
  const isSame = content.every((block, index) => block === row.message.content[index])
  return isSame ? row : { ...row, message: { ...row.message, content } }
}

export function register(on) {
  const link = createLink()
  on('session.start', ($, event, next) => {
    // Not awaited: Python starts while the user types.
    link.ask(hostOf($), { kind: 'start' })
    return next(event)
  })
  on('classic.UserPromptSubmit', ($, event, next) => {
    namedLog = event.transcript_path
    return next(event)
  })
  on('session.append', { door: 'tool-result' }, async ($, row, next) => {
    const failed = error => link.report(hostOf($), error).then(() => row)
    const kept = await next(await slim($, link, row).catch(failed))
    for (const block of kept.message?.content.filter(isResult) ?? []) {
      logged.set(block.tool_use_id, textsOf(block.content))
    }
    return kept
  })
}
