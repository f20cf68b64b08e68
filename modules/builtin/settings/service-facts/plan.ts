import type { Host, Planner } from '#agent/api/plan.ts'
import { requireLive } from '#agent/os/kernel.ts'
import { failure } from '#lib/errors.ts'
import { hasProgram, hasSystemd } from '../../system/programs.ts'
import type * as specs from './spec.ts'

interface Service {
  name: string
  state: string
  status?: string
  source: 'systemd' | 'sysv'
}

/** A unit in such a state has it as its status, whatever its file says. */
const FAULTS = ['not-found', 'masked', 'failed']
const LOCAL_UNITS = '/etc/systemd/system'

export const serviceFacts: Planner<typeof specs.serviceFacts> = async (_args, host) => {
  requireLive(host)
  const found = (await Promise.all([initScripts(host), hasSystemd(host) ? units(host) : []])).flat()
  if (found.length === 0) return { result: { skipped: true, msg: 'The host shows no services' } }
  return { result: { ansible_facts: { services: Object.fromEntries(found.map((each) => [each.name, each])) } } }
}

async function units(host: Host): Promise<Service[]> {
  const list = async (verb: string) => {
    const lines = (await systemctl(host, [verb, '--type=service', '--all', '--plain', '--no-legend'])).split('\n')
    return new Map(
      lines.map((line) => line.trim().split(/\s+/)).flatMap(([name, ...rest]) => (name ? [[name, rest]] : [])),
    )
  }
  const [loaded, unitFiles] = await Promise.all([list('list-units'), list('list-unit-files')])
  for (const name of host.files.list(LOCAL_UNITS)) {
    const isPreviewed = name.endsWith('.service') && !host.files.lstat(`${LOCAL_UNITS}/${name}`)?.stats
    if (isPreviewed && !unitFiles.has(name)) unitFiles.set(name, ['disabled'])
  }
  // Any other unit that is not loaded is inactive, and to ask would make systemd load it.
  const aliases = [...unitFiles].flatMap(([name, [status]]) => (status === 'alias' && !isTemplate(name) ? name : []))
  const shown =
    aliases.length > 0 ? await systemctl(host, ['show', '--property=ActiveState', '--value', '--', ...aliases]) : ''
  const aliasStates = shown.trim().split(/\s+/)

  return [...new Set([...loaded.keys(), ...unitFiles.keys()])].map((name) => {
    const [load, active, sub] = loaded.get(name) ?? []
    const status = FAULTS.find((fault) => fault === load || fault === active) ?? unitFiles.get(name)?.[0] ?? active
    const unloaded = isTemplate(name) ? 'unknown' : (aliasStates[aliases.indexOf(name)] ?? 'inactive')
    return { name, state: sub ? stateOf(sub === 'running') : unloaded, status, source: 'systemd' }
  })
}

async function initScripts({ files, query }: Host): Promise<Service[]> {
  const env = { LC_ALL: 'C' }
  if (!hasProgram(files, 'chkconfig')) {
    const { stdout } = await query(['service', '--status-all'], { env })
    const lines = [...stdout.matchAll(/^\s*\[ ([+-]) \]\s+(.+)$/gm)]
    return lines.map(([, sign, name]) => ({ name: name!, state: stateOf(sign === '+'), source: 'sysv' }))
  }
  const { stdout } = await query(['chkconfig', '--list'], { env })
  const describe = async ([, name = '', atBoot]: string[]): Promise<Service> => {
    const state = stateOf((await query(['service', name, 'status'])).rc === 0)
    return { name, state, status: atBoot === 'on' ? 'enabled' : 'disabled', source: 'sysv' }
  }
  return Promise.all([...stdout.matchAll(/^(\S+)\s.*\s3:(on|off)/gm)].map(describe))
}

async function systemctl({ query }: Host, words: string[]): Promise<string> {
  const { rc, stdout, stderr } = await query(['systemctl', ...words])
  if (rc === 0) return stdout
  throw failure(`systemctl ${words[0]} failed: ${stderr.trim()}`, 'Check that the task has `become: true`.')
}

function isTemplate(name: string): boolean {
  return name.endsWith('@.service')
}

function stateOf(isRunning: boolean): string {
  return isRunning ? 'running' : 'stopped'
}
