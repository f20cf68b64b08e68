import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { nodemend } from '../support/cli.ts'
import { installAgent } from '../support/installed-agent.ts'
import { CASES_FOLDER } from './cases.ts'
import { normalise, parseListing } from './normalise.ts'

export const HOST_NAMES = ['one', 'two', 'three', 'four', 'five']
const LIST_FILES = String.raw`find . -printf '%p\t%y\t%m\t%n\t%u:%g\t%l\t' \( -type f -exec base64 -w0 {} \; -o -true \) -printf '\n'`

/** Where cases run: without an inventory, in a temporary folder of this machine. */
interface Site {
  inventory?: string
  /** Goes before each command that has to reach the hosts. */
  prefix?: string[]
  /** At which the hosts reach the controller. */
  address?: string
  env?: Record<string, string>
}

/**
 * Gives a case fresh folders and an inventory, has `play` run it, and returns all that is compared.
 * `play` gets the arguments that both programs take, and answers `{ results, recap }`.
 */
export async function stage(testCase, site: Site, play) {
  process.umask(0o022)
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'nodemend-case-')))
  const playbookDir = join(folder, 'cases')
  cpSync(CASES_FOLDER, playbookDir, { recursive: true, verbatimSymlinks: true })
  // Some cases copy their files' modes, which the checkout's umask has set.
  execFileSync('chmod', ['-R', 'u=rwX,go=rX', playbookDir])
  writeFileSync(join(playbookDir, testCase.file), testCase.text)
  const server = testCase.web ? await startWebServer(site) : undefined
  const hosts = await hostsFor(testCase, site, folder)
  if (!site.inventory) for (const { nodemend_dir } of Object.values(hosts)) installAgent(nodemend_dir)
  const inventory = join(folder, 'hosts.json')
  writeFileSync(inventory, JSON.stringify({ all: { hosts, vars: { web: server?.url ?? '' } } }))
  const options = { cwd: playbookDir, prefix: site.prefix, env: { ...site.env, no_proxy: '*', NO_PROXY: '*' } }
  const inSandboxes = (script) => runScript(script, hosts, site.inventory && inventory, options)

  try {
    await inSandboxes('mkdir -p SANDBOX && chmod 755 SANDBOX/.. SANDBOX')
    const inventories = [inventory, ...(testCase.inventory ? [testCase.inventory] : [])]
    const args = [testCase.file, ...inventories.flatMap((path) => ['-i', path]), ...(testCase.arguments ?? [])]
    const { results, recap } = await play(args, { ...options, folder })
    const listings = await inSandboxes(`cd SANDBOX && ${LIST_FILES}`)
    const accounts = await inSandboxes('echo $(id -un) $(id -gn) $(id -u) $(id -g)')
    const outcomeOf = (host) => {
      const [user, group, uid, gid] = accounts[host]?.trim().split(' ') ?? []
      const places = { [playbookDir]: '<cases>', ...(server && { [server.url]: '<web>' }) }
      for (const [name, { sandbox }] of Object.entries(hosts))
        places[sandbox] = name === host ? '<sandbox>' : `<${name}>`
      const context = { places, user, group, uid: Number(uid), gid: Number(gid) }
      const own = results.filter((result) => result.host === host)
      return { tasks: normalise(own, context), files: parseListing(listings[host] ?? '', context), recap: recap[host] }
    }
    const names = new Set([...Object.keys(hosts), ...Object.keys(recap)])
    return Object.fromEntries([...names].map((host) => [host, outcomeOf(host)]))
  } finally {
    server?.child.kill()
    await inSandboxes(
      'chmod -R u+rwX SANDBOX; rm -rf SANDBOX; rmdir --ignore-fail-on-non-empty $(dirname SANDBOX); true',
    )
    rmSync(folder, { recursive: true, force: true })
  }
}

/** The hosts have the same names everywhere, so that a recording from real hosts fits a local run. */
async function hostsFor(testCase, site, folder) {
  const machines = site.inventory ? await machinesOf(site) : undefined
  if (testCase.real_host && (!machines || machines.some((vars) => vars.ansible_connection === 'local'))) {
    throw new Error(`${testCase.name} changes its host, so it never runs on this machine`)
  }
  // With too few machines, one stands for several hosts.
  const base = machines ? join('/tmp', `${basename(folder)}-sandbox`) : join(folder, 'sandbox')
  const varsOf = (name, index) => ({
    ...(machines?.[index % machines.length] ?? {
      ansible_connection: 'local',
      nodemend_dir: join(folder, `state-${name}`),
    }),
    sandbox: join(base, name),
  })
  return Object.fromEntries(HOST_NAMES.slice(0, testCase.hosts).map((name, index) => [name, varsOf(name, index)]))
}

/** The last hosts come first: those of a cluster's inventory are its workers. */
async function machinesOf({ inventory }) {
  const variables = await hostVariables(inventory)
  return Object.keys(variables)
    .sort()
    .reverse()
    .map((name) => ({ ansible_host: name, ...variables[name] }))
}

export async function hostVariables(inventory) {
  const { stdout, stderr, status } = await nodemend(['inventory', '-i', inventory, '--list'])
  if (status !== 0) throw new Error(stderr)
  return JSON.parse(stdout)._meta.hostvars
}

/** Gives each host's output. */
async function runScript(script, hosts, inventory, options) {
  if (!inventory) {
    const run = (sandbox) => execFileSync('sh', ['-c', script.replaceAll('SANDBOX', sandbox)], { encoding: 'utf8' })
    return Object.fromEntries(Object.entries(hosts).map(([name, { sandbox }]) => [name, run(sandbox)]))
  }
  const playbook = join(options.cwd, '../script.json')
  const tasks = [{ raw: script.replaceAll('SANDBOX', '{{ sandbox }}') }]
  writeFileSync(playbook, JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]))
  const { events, status, stdout, stderr } = await nodemend(['run', playbook, '-i', inventory, '--json'], options)
  if (status !== 0) throw new Error(stdout + stderr)
  return Object.fromEntries(
    events.filter(({ type }) => type === 'result').map(({ host, result }) => [host, result.stdout]),
  )
}

async function startWebServer({ prefix = [], address = '127.0.0.1' }) {
  const [command, ...args] = [...prefix, process.execPath, fileURLToPath(new URL('web-server.js', import.meta.url))]
  const child = spawn(command, [...args, address], { stdio: ['ignore', 'pipe', 'inherit'] })
  const [url] = await once(createInterface(child.stdout), 'line')
  return { child, url }
}
