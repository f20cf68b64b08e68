// Records what Ansible makes of the cases. See README.md.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { chooseCases } from './cases.ts'
import { installAnsible } from './install.ts'
import { siteOn } from './lab-site.ts'
import { stage } from './stage.ts'

const { values, positionals } = parseArgs({ options: { on: { type: 'string' } }, allowPositionals: true })

let version
for (const testCase of chooseCases(positionals, ({ real_host }) => (values.on ? real_host : !real_host))) {
  const site = values.on ? await siteOn(values.on, testCase) : {}
  const hosts = await stage(testCase, site, playWithAnsible)
  const recording = { ansible: version, on: values.on ? 'real hosts' : 'a local connection', hosts }
  writeFileSync(testCase.recording, `${format(recording, 0)}\n`)
  console.log(`recorded ${testCase.name}`)
}

async function playWithAnsible(args, { cwd, env, folder, prefix = [] }) {
  const output = join(folder, 'recorded.json')
  const settings = {
    LC_ALL: 'C.UTF-8',
    ANSIBLE_CALLBACK_PLUGINS: fileURLToPath(new URL('callback', import.meta.url)),
    ANSIBLE_STDOUT_CALLBACK: 'recorder',
    ANSIBLE_PIPELINING: '1',
    ANSIBLE_PYTHON_INTERPRETER: values.on ? '/usr/bin/python3' : '{{ ansible_playbook_python }}',
    ANSIBLE_REMOTE_TEMP: values.on ? '~/.ansible/tmp' : join(folder, 'modules'),
    ANSIBLE_LOCAL_TEMP: join(folder, 'ansible'),
    // No connection is left over from before a host was renewed.
    ANSIBLE_SSH_CONTROL_PATH_DIR: folder,
    PYTHONDONTWRITEBYTECODE: '1',
    RECORD_TO: output,
  }
  const [program, ...rest] = [
    ...prefix,
    process.env.ANSIBLE_PLAYBOOK ?? join(installAnsible(), 'ansible-playbook'),
    ...args,
  ]
  const stdio = ['ignore', 'inherit', 'inherit']
  await once(spawn(program, rest, { cwd, env: { ...process.env, ...env, ...settings }, stdio }), 'close')
  if (!existsSync(output)) throw new Error(`Ansible did not get to the end of ${args[0]}.`)
  const recorded = JSON.parse(readFileSync(output, 'utf8'))
  version = recorded.version
  return recorded
}

/** One line for each task and each file, so that a new recording makes a readable diff. */
function format(value, depth) {
  if (depth === 4 || typeof value !== 'object' || 'rescued' in value) return JSON.stringify(value)
  const members = Object.entries(value).filter(([, member]) => member !== undefined)
  const indent = ' '.repeat(depth)
  return `{\n${members.map(([key, member]) => `${indent} ${JSON.stringify(key)}: ${format(member, depth + 1)}`).join(',\n')}\n${indent}}`
}
