// Both programs take the same arguments, and answer with `{ results, recap }`.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { nodemend } from '../support/cli.ts'
import { installAnsible } from './install.ts'

export async function playWithNodemend(args, options) {
  const { events, stdout, stderr } = await nodemend(['run', ...args, '--json'], options)
  const summary = events.at(-1)
  if (summary?.type !== 'summary') throw new Error(`The run has no summary:\n${stdout}${stderr}`)
  return { results: events.filter(({ type }) => type === 'result'), recap: summary.hosts }
}

/** Without a `prefix`, the connection is a local one. Also gives Ansible's `version`. */
export async function playWithAnsible(args, { cwd, env, folder, prefix }) {
  const output = join(folder, 'recorded.json')
  const settings = {
    LC_ALL: 'C.UTF-8',
    ANSIBLE_CALLBACK_PLUGINS: fileURLToPath(new URL('callback', import.meta.url)),
    ANSIBLE_STDOUT_CALLBACK: 'recorder',
    ANSIBLE_PIPELINING: '1',
    ANSIBLE_PYTHON_INTERPRETER: prefix ? '/usr/bin/python3' : '{{ ansible_playbook_python }}',
    ANSIBLE_REMOTE_TEMP: prefix ? '~/.ansible/tmp' : join(folder, 'modules'),
    ANSIBLE_LOCAL_TEMP: join(folder, 'ansible'),
    // No connection is left over from before a host was renewed.
    ANSIBLE_SSH_CONTROL_PATH_DIR: folder,
    PYTHONDONTWRITEBYTECODE: '1',
    RECORD_TO: output,
  }
  const program = process.env.ANSIBLE_PLAYBOOK ?? join(installAnsible(), 'ansible-playbook')
  const [command, ...rest] = [...(prefix ?? []), program, ...args]
  const stdio = ['ignore', 'inherit', 'inherit']
  await once(spawn(command, rest, { cwd, env: { ...process.env, ...env, ...settings }, stdio }), 'close')
  if (!existsSync(output)) throw new Error(`Ansible did not get to the end of ${args[0]}.`)
  const recorded = JSON.parse(readFileSync(output, 'utf8'))
  rmSync(output)
  return recorded
}
