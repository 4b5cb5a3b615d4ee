// slimtui's mod for Claude Code. It only carries messages; `slimtui off` removes it.
import { Fault, createLink, textsOf, withTexts } from './link.mjs'

// One write takes 4 MiB at most, and a character takes three bytes at most.
const PIECE = 1_000_000

function hostOf($) {
  return {
    readLaunch: () => $.fs.read(`${$.plugin.root}/hooks/launch.json`),
    async start({ command, home, emptiedVariables }) {
      const env = Object.fromEntries(emptiedVariables.map(name => [name, '']))
      try {
        const { token } = await $.process.open({ argv: command, cwd: home, env })
        return { token, errors: '' }
      } catch (error) {
        throw new Fault('exit', error.message)
      }
    },
    async send({ token }, text) {
      for (let start = 0, end; start < text.length; start = end) {
        end = start + PIECE + (text.codePointAt(start + PIECE - 1) > 0xffff)
        await $.process.send({ token, text: text.slice(start, end) })
      }
    },
    async read(child) {
      const piece = await $.process.read({ token: child.token }).catch(error => {
        throw new Fault('exit', error.message)
      })
      const { exit, stream, text } = piece
      if (exit) throw new Fault('exit', `${exit.code ?? exit.signal} ${child.errors}`)
      if (stream === 'stdout') return text
      child.errors = text
      return ''
    },
    close: ({ token }) => $.process.close({ token }),
    after(ms, act) {
      const timer = $.clock.after(ms, act)
      return () => timer.cancel()
    },
    async overwrite(path, text) {
      if (await $.fs.exists(path)) await $.fs.write(path, text)
    },
  }
}

function historyOf(key, messages) {
  const items = []
  for (const { content } of messages) {
    for (const block of Array.isArray(content) ? content : []) {
      if (block.type === 'tool_use') {
        items.push(['call', block.id, block.name, JSON.stringify(block.input)])
      } else if (block.type === 'tool_result') {
        items.push(['result', block.tool_use_id, block.is_error === true, ...textsOf(block.content)])
      }
    }
  }
  return { key, items }
}

async function slim($, link, row) {
  const [messages, session, cwd, info] = await Promise.all([
    $.session.messages({ as: 'api', agentId: row.agentId }),
    $.session.id(),
    $.session.cwd(),
    $.session.info(),
  ])
  const history = historyOf(`${session} ${row.agentId ?? ''}`, messages)
  const about = { session, cwd, subagent: row.agentId, log: info.transcriptPath }
  const content = []
  for (const block of row.message.content) {
    const request = block.type === 'tool_result' && {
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
  on('session.append', { door: 'tool-result' }, async ($, row, next) => {
    const failed = error => link.report(hostOf($), error).then(() => row)
    return next(await slim($, link, row).catch(failed))
  })
}
