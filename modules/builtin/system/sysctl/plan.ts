import type { Files } from '#agent/api/host.ts'
import type { Change, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { parseSysctl, sysctlPath, withSysctl } from '#agent/formats/sysctl.ts'
import { badArguments } from '#lib/errors.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.sysctl>

interface Difference {
  name: string
  value: string
  /** Undefined if the kernel does not show it. */
  running: string | undefined
}

export const sysctl: Planner<typeof specs.sysctl> = (args, host) => {
  const name = args.name.trim()
  const value = wantedValue(name, args)
  const path = host.files.absolute(args.sysctl_file)
  const before = host.files.readText(path) ?? ''
  const content = withSysctl(before, name, value)
  const changes: Change[] = content === before ? [] : [{ kind: 'write', path, content }]
  if (!host.live) return { changes }

  const differing = (settings: Iterable<[string, string]>) =>
    differences(host.files, settings).filter(({ running }) => running !== undefined || !args.ignoreerrors)
  const own = differing(value === undefined ? [] : [[name, value]])
  const program = args.ignoreerrors ? ['sysctl', '-e'] : ['sysctl']
  if (args.reload && (changes.length > 0 || own.length > 0)) {
    changes.push(...setInKernel([...program, '-p', path], differing(parseSysctl(content))))
  } else if (args.sysctl_set) {
    changes.push(...setInKernel([...program, '-w', `${name}=${value}`], own))
  }
  return { changes }
}

function wantedValue(name: string, args: Args): string | undefined {
  const value = args.value?.trim() ?? ''
  if (!/^\w[^\s=]*$/.test(name)) {
    throw badArguments(
      `${JSON.stringify(name)} is not the name of a kernel parameter`,
      'Write it like net.ipv4.ip_forward.',
    )
  }
  if (args.state === 'absent') return undefined
  if (!/^.+$/.test(value)) {
    throw badArguments(`sysctl needs a \`value\` of one line for ${name}`, 'Give one, or set `state: absent`.')
  }
  return /^(?:y|yes|on|true|t)$/i.test(value) ? '1' : /^(?:n|no|off|false|f)$/i.test(value) ? '0' : value
}

function differences(files: Files, settings: Iterable<[string, string]>): Difference[] {
  return [...settings]
    .map(([name, value]) => ({ name, value, running: runningValue(files, name) }))
    .filter(({ value, running }) => running !== value.replace(/\s+/g, ' '))
}

function runningValue(files: Files, name: string): string | undefined {
  const path = sysctlPath(name)
  const readable = (files.stat(path)?.mode ?? 0) & 0o400
  return readable ? files.readText(path)?.trim().replace(/\s+/g, ' ') : undefined
}

function setInKernel(argv: string[], due: Difference[]): Change[] {
  if (due.length === 0) return []
  const restore = { argv: ['sysctl', '-w', ...due.map(({ name, running }) => `${name}=${running}`)] }
  const undo = due.every(({ running }) => running !== undefined) ? restore : undefined
  const why = due.map(({ name, value }) => `${name}=${value}`).join(', ')
  return [{ kind: 'command', argv, repeatable: true, undo, why }]
}
