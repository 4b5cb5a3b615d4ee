// slimtui's extension for pi. It only carries messages; `slimtui off` removes it.
import { COMMAND, callItem, createLink, resultItem, textsOf } from './link.mjs'
import { host as node } from './node_host.mjs'
import { keepOriginal, restorer } from './restoring.mjs'

const KEPT_TOKENS = 20_000
// A reply that was cut off is not sent again.
const isReply = ({ role, stopReason }) => role === 'assistant' && !['error', 'aborted'].includes(stopReason)

function itemsOf(message) {
  if (message.role === 'toolResult') {
    return [resultItem(message.toolCallId, message.isError, textsOf(message.content))]
  }
  const calls = isReply(message) ? message.content.filter(block => block.type === 'toolCall') : []
  return calls.map(call => callItem(call.id, call.name, call.arguments))
}

export default function (pi) {
  const link = createLink()
  const hostOf = ctx => ({ ...node, showStatus: text => ctx.ui.setStatus('slimtui', text) })
  const modelOf = ({ model }) => (model ? `${model.provider}/${model.id}` : '')

  const about = (ctx, more) => () => ({
    session: ctx.sessionManager.getSessionId(),
    log: ctx.sessionManager.getSessionFile(),
    cwd: ctx.cwd,
    items: ctx.sessionManager.buildSessionProjection().messages.flatMap(itemsOf),
    ...more,
  })

  // An error in a handler would be shown to the user, or would block the call.
  const handle = (name, act) =>
    pi.on(name, async (event, ctx) => {
      try {
        return await act(event, ctx)
      } catch (error) {
        await link.report(node, error)
      }
    })

  handle('session_start', () => void link.ask(node, { kind: 'start' }))
  handle('session_shutdown', () => link.close(node))

  handle('tool_call', async ({ toolName, input }, ctx) => {
    const { refusal } = await link.check(hostOf(ctx), toolName, input, about(ctx))
    return refusal ? { block: true, reason: refusal } : undefined
  })

  // Unlike `tool_result`, it never fires for a call whose text a script consumes.
  handle('message_end', async ({ message }, ctx) => {
    if (message.role !== 'toolResult') return
    const { toolCallId: call, toolName: tool, isError, content } = message
    const served = await link.slim(hostOf(ctx), { call, tool, failed: isError === true, content }, about(ctx))
    if (served !== content) return { message: { ...message, content: served, ...keepOriginal(content, served) } }
  })

  // The messages are copies, made for this request.
  handle('context', ({ messages }, ctx) => {
    const summary = messages.find(({ role }) => role === 'compactionSummary')
    if (!summary) return
    const { compaction } = pi.getSettings?.() ?? {}
    const { keepRecentTokens } = { ...compaction, ...compaction?.modelOverrides?.[modelOf(ctx)] }
    const restore = restorer(keepRecentTokens ?? KEPT_TOKENS)
    for (const kept of messages.toReversed()) {
      if (kept.role === 'toolResult' && kept.timestamp <= summary.timestamp) kept.content = restore(kept.content, kept)
    }
  })

  pi.registerCommand(COMMAND.name, {
    description: COMMAND.description,
    async handler(_arguments, ctx) {
      const size = { promptTokens: Math.round(ctx.getContextUsage()?.tokens ?? 0) }
      ctx.ui.notify(await link.summary(hostOf(ctx), { model: modelOf(ctx) }, about(ctx, size)), 'info')
    },
  })
}
