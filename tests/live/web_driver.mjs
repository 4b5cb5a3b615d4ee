// Stands in for the browser in dsh's web profile: each line of input is a prompt or a command.
import { randomUUID } from 'node:crypto'
import { createInterface } from 'node:readline'

export const inject = ['sessionController', 'agents', 'commands', 'loader']

const say = value => console.log(`driver: ${JSON.stringify(value)}`)

async function drive({ sessionController, agents, commands, loader }) {
  await loader.await()
  const { sessionId } = await sessionController.create({ cwd: process.cwd() })
  const { signal } = new AbortController()
  say(sessionId)
  for await (const text of createInterface({ input: process.stdin })) {
    if (text.startsWith('/')) {
      say((await commands.execute(agents.get(sessionId), text, [], signal)).result.text)
      continue
    }
    const content = [{ type: 'text', text }]
    await sessionController.prompt({ requestId: randomUUID(), sessionId, mode: 'queue', content }, signal)
    await agents.get(sessionId).whenIdle()
    say('completed')
  }
}

export function apply(ctx) {
  drive(ctx).catch(error => say(String(error.stack)))
}
