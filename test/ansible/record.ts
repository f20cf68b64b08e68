// Records what Ansible makes of the cases. See README.md.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { loadCases } from './cases.ts'
import { stage } from './stage.ts'

const { values, positionals } = parseArgs({
  options: { inventory: { type: 'string', short: 'i' }, address: { type: 'string' } },
  allowPositionals: true,
})
const site = { inventory: values.inventory && resolve(values.inventory), address: values.address }
const cases = loadCases()
const unknown = positionals.find((word) => !cases.some(({ name }) => name === word))
if (unknown) throw new Error(`There is no case ${unknown}.`)

let version
for (const testCase of cases) {
  if (positionals.length > 0 ? !positionals.includes(testCase.name) : testCase.real_host && !site.inventory) continue
  const hosts = await stage(testCase, site, playWithAnsible)
  const recording = { ansible: version, on: site.inventory ? 'real hosts' : 'a local connection', hosts }
  writeFileSync(testCase.recording, `${format(recording, 0)}\n`)
  console.log(`recorded ${testCase.name}`)
}

async function playWithAnsible(args, { cwd, env, folder }) {
  const output = join(folder, 'recorded.json')
  const settings = {
    LC_ALL: 'C.UTF-8',
    ANSIBLE_CALLBACK_PLUGINS: fileURLToPath(new URL('callback', import.meta.url)),
    ANSIBLE_STDOUT_CALLBACK: 'recorder',
    ANSIBLE_PIPELINING: '1',
    ANSIBLE_PYTHON_INTERPRETER: site.inventory ? '/usr/bin/python3' : '{{ ansible_playbook_python }}',
    ANSIBLE_REMOTE_TEMP: site.inventory ? '~/.ansible/tmp' : join(folder, 'modules'),
    ANSIBLE_LOCAL_TEMP: join(folder, 'ansible'),
    PYTHONDONTWRITEBYTECODE: '1',
    RECORD_TO: output,
  }
  const program = process.env.ANSIBLE_PLAYBOOK ?? 'ansible-playbook'
  const stdio = ['ignore', 'inherit', 'inherit']
  await once(spawn(program, args, { cwd, env: { ...process.env, ...env, ...settings }, stdio }), 'close')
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
