// What link.mjs needs of an agent that runs on Node or Bun. `slimtui off` removes it.
import { spawn } from 'node:child_process'
import { on } from 'node:events'
import { open, readFile } from 'node:fs/promises'
import { Fault } from './link.mjs'

// `launch.json` lies beside this file.
export const host = {
  readLaunch: () => readFile(new URL('./launch.json', import.meta.url), 'utf8'),
  async start({ command, home, keptVariables }) {
    const kept = keptVariables.filter(name => process.env[name] !== undefined)
    const env = Object.fromEntries(kept.map(name => [name, process.env[name]]))
    const python = spawn(command[0], command.slice(1), { cwd: home, env, windowsHide: true })
    const child = { python, errors: '' }
    // An error event that nothing listens to would end the agent.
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
