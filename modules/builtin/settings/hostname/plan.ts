import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { badArguments } from '#lib/errors.ts'
import { nameFacts, RUNNING_NAME, runningName } from '../../system/host-name.ts'
import { hasProgram, hasSystemd } from '../../system/programs.ts'
import { variableIn, withVariable } from '../variables.ts'
import type * as specs from './spec.ts'

type Use = PlannerArgs<typeof specs.hostname>['use']

const NAME = /^(?=.{1,64}$)\w[\w-]*(?:\.[\w-]+)*$/
const MACHINE_INFO = '/etc/machine-info'

export const hostname: Planner<typeof specs.hostname> = ({ name, use }, host) => {
  if (!NAME.test(name)) {
    throw badArguments(`${JSON.stringify(name)} is not a host name`, 'Use up to 64 letters, digits, hyphens and dots.')
  }
  const style = use === 'debian' ? 'systemd' : (use ?? (hasSystemd(host) ? 'systemd' : undefined))
  const stored = storedName(style, name, host)
  const running = host.live && (style === 'systemd' || style === 'alpine') ? runningName(host) : name
  const changes: Change[] = []
  if (stored.name !== name) {
    // systemd-hostnamed sets the mode too.
    changes.push({
      kind: 'write',
      path: stored.path,
      content: stored.content,
      ...(style === 'systemd' && { mode: 0o644 }),
    })
    if (style === 'systemd') changes.push(...prettyName(name, host))
  }
  if (running !== name) {
    const setTo = (value: string) =>
      hasProgram(host.files, 'hostname') ? ['hostname', '--', value] : ['sysctl', '-w', `kernel.hostname=${value}`]
    const assumes = [{ kind: 'write' as const, path: RUNNING_NAME, content: `${name}\n` }]
    changes.push({ kind: 'command', argv: setTo(name), repeatable: true, undo: { argv: setTo(running) }, assumes })
  }
  const facts = Object.entries(nameFacts(host.files, name)).map(([fact, value]) => [`ansible_${fact}`, value])
  const diff = { before: `hostname = ${running === name ? stored.name : running}\n`, after: `hostname = ${name}\n` }
  return { changes, result: { name, ansible_facts: Object.fromEntries(facts), ...(changes.length > 0 && { diff }) } }
}

/** The name that the next boot would get, and the file as it should be. */
function storedName(style: Use, name: string, { files }: Host) {
  if (style === 'redhat' || style === 'openrc') {
    const [path, key, value] =
      style === 'redhat'
        ? ['/etc/sysconfig/network', 'HOSTNAME', name]
        : ['/etc/conf.d/hostname', 'hostname', `"${name}"`]
    const text = files.readText(path) ?? ''
    return { path, name: variableIn(text, key)?.replaceAll('"', '') ?? '', content: withVariable(text, key, value) }
  }
  const path = style === 'sles' ? '/etc/HOSTNAME' : '/etc/hostname'
  return { path, name: /^\s*([^#\s]+)/m.exec(files.readText(path) ?? '')?.[1] ?? '', content: `${name}\n` }
}

/** As hostnamectl does when Ansible calls it. */
function prettyName(name: string, { files }: Host): Change[] {
  const text = files.readText(MACHINE_INFO) ?? ''
  const content = withVariable(text, 'PRETTY_HOSTNAME', name)
  return content === text ? [] : [{ kind: 'write', path: MACHINE_INFO, content }]
}
