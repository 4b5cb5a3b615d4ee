// slimtui's plugin for dsh. It only carries messages; `slimtui off` removes it.
import { spawn } from 'node:child_process'
import { on } from 'node:events'
import { open, readFile } from 'node:fs/promises'
import { Fault, createLink, textsOf, withTexts } from './link.mjs'

export const name = 'slimtui'
export const inject = ['tools']

const host = {
  readLaunch: () => readFile(new URL('./launch.json', import.meta.url), 'utf8'),
  async start({ command, home, keptVariables }) {
    const kept = keptVariables.filter(name => process.env[name] !== undefined)
    const env = Object.fromEntries(kept.map(name => [name, process.env[name]]))
    const python = spawn(command[0], command.slice(1), { cwd: home, env, windowsHide: true })
    const child = { python, errors: '' }
    // An error event that nothing listens to would end dsh.
    for (const stream of [python.stdin, python.stderr]) stream?.on('error', () => {})
    python.on('error', error => (child.errors = error.message))
    python.stderr.setEncoding('utf8').on('data', text => (child.errors = text))
    child.ended = new Promise(resolve => python.on('close', (code, signal) => resolve(code ?? signal)))
    child.output = on(python.stdout.setEncoding('utf8'), 'data', { close: ['close'] })
    return child
  },
  send: async ({ python }, text) => void python.stdin.write(text),
  async read(child) {
    const { value, done } = await child.output.next()
    if (done) throw new Fault('exit', `${await child.ended} ${child.errors}`)
    return value[0]
  },
  close: ({ python }) => python.kill('SIGKILL'),
  after(ms, act) {
    const timer = setTimeout(act, ms)
    return () => clearTimeout(timer)
  },
  // In place, which still works on a full disk, and never after `slimtui off`.
  async overwrite(path, text) {
    const file = await open(path, 'r+')
    try {
      await file.truncate((await file.write(text, 0)).bytesWritten)
    } finally {
      await file.close()
    }
  },
}

// Before 0.2, a result's blocks stand inside a wrapper.
const bodyOf = message => message.content.find(block => block.type === 'tool-result') ?? message

function historyOf(session) {
  const items = session.deriveMessages().flatMap(message => {
    if (message.source?.kind === 'tool') {
      const { content, isError } = bodyOf(message)
      return [['result', message.source.callId, isError === true, ...textsOf(content)]]
    }
    const calls = message.content.filter(block => block.type === 'tool-call')
    return calls.map(call => ['call', call.id, call.name, call.arguments])
  })
  return { key: session.id, items }
}

const about = (ctx, session) => ({
  session: session.id,
  cwd: ctx.get('workingDirectory')?.get(session) ?? session.header.cwd,
})

function surfaceOf(ctx, session) {
  const { totalTokens, surfaceTokens, nodes } = ctx.get('tokenMeter').measure(session)
  const entries = nodes.map(({ seq, tokens }) => {
    const { type, data } = session.eventAt(seq)
    return { seq, tokens, type, turn: data.turn, call: data.message?.source?.callId }
  })
  return { ...about(ctx, session), totalTokens, surfaceTokens, entries }
}

// Each is announced with the tokens that go, and then a message takes their place.
function compactionsOf(ctx, session) {
  const compactions = []
  let removed
  for (const { data, surfaceOp } of session.snapshotEvents()) {
    removed = data?.shadowedTokenCount ?? removed
    if (surfaceOp?.op === 'replace' && removed !== undefined) {
      compactions.push({ removed, added: ctx.get('tokenMeter').estimateMessage(data.message ?? data) })
      removed = undefined
    }
  }
  return compactions
}

function replaceResult(ctx, session, seq, texts) {
  const { data } = session.eventAt(seq)
  const body = bodyOf(data.message)
  const replaced = { ...body, content: withTexts(body.content, texts) }
  const message = body === data.message ? replaced : { ...data.message, content: [replaced] }
  const range = session.header.version < 3 ? { start: seq, end: seq } : { startSeq: seq, endSeq: seq }
  session.append('compaction/prune', {
    shadowedRange: { start: seq, end: seq },
    shadowedSeqs: [seq],
    shadowedTokenCount: ctx.get('tokenMeter').estimateMessage(data.message),
  })
  const placing = { surfaceOp: { op: 'replace', ...range }, sourceEventSeqs: [seq] }
  session.append('tool/result', { ...data, message }, placing)
}

export async function apply(ctx) {
  const link = createLink()
  let wantsSteps = false

  async function ask(request, session) {
    const answer = await link.ask(host, request, session && historyOf(session))
    wantsSteps = answer.wantsSteps ?? wantsSteps
    return answer
  }

  async function slim(exec, result, decision) {
    const session = exec.agent?.session
    if (!session || exec.parent || decision.kind !== 'accept' || 'value' in decision) return decision
    const content = decision.content ?? result.content
    const entries = [...(ctx.get('loader')?.entries() ?? [])]
    const request = {
      kind: 'result',
      ...about(ctx, session),
      call: exec.callId,
      failed: result.isError === true,
      texts: textsOf(content),
      awaitsSaving: result.meta?.truncated === true && !decision.content,
      plugins: entries.filter(entry => entry.fiber && !entry.disabled).map(e => e.options.name),
    }
    const { texts } = await ask(request, session)
    return texts ? { ...decision, content: withTexts(content, texts) } : decision
  }

  async function dropOldResults({ agent: { session }, turn }) {
    const { replacements = [] } = await ask({ kind: 'step', turn, ...surfaceOf(ctx, session) }, session)
    for (const [seq, texts] of replacements) {
      if (session.surface.nodes.includes(seq)) replaceResult(ctx, session, seq, texts)
    }
  }

  async function audit(_arguments, { agent: { session } }) {
    const compactions = compactionsOf(ctx, session)
    const { text } = await ask({ kind: 'audit', compactions, ...surfaceOf(ctx, session) }, session)
    return text ?? 'The audit is not available now.'
  }

  const report = error => link.report(host, error)
  try {
    ctx.effect(() => () => link.close(host))
    ctx.on('tools/post-execute', async (exec, result, next) => {
      const decision = await next()
      return slim(exec, result, decision).catch(error => report(error).then(() => decision))
    })
    ctx.on('agent/pre-step', async (step, next) => {
      if (wantsSteps) await dropOldResults(step).catch(report)
      return next()
    })
    // A tool that came after the first request would break the provider's cache.
    const { auditTool } = await ask({ kind: 'start' })
    const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
    if (auditTool) ctx.tools.register({ ...auditTool, execute: audit, output })
  } catch (error) {
    await report(error)
  }
}
