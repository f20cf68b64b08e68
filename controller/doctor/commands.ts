// The commands that doctor prints. Each runs as it stands.
import { shellQuote } from '#lib/data.ts'
import type { Finding, Repair } from '../model/finding.ts'
import type { HostFinding } from './check.ts'

/** How doctor itself was called. */
export interface Invocation {
  /** The flags that name the inventory and say how to log in. */
  flags: string[]
  limit?: string
}

export function withCommands(found: HostFinding[], invocation: Invocation): Finding[] {
  const repairKey = ({ repair, exec }: HostFinding) => JSON.stringify([repair?.playbook, repair?.vars, exec])
  // Hosts that need the same repair get one command.
  const hostsByRemedy = new Map<string, Set<string>>()
  for (const each of found)
    hostsByRemedy.set(repairKey(each), (hostsByRemedy.get(repairKey(each)) ?? new Set<string>()).add(each.host))
  return found.map((each) => {
    const { subject, asGiven, exec, command, breaks, follows, followsAnywhere, isVague, check, ...finding } = each
    const hosts = [...hostsByRemedy.get(repairKey(each))!]
    const repair = each.repair?.hosts && !asGiven ? { ...each.repair, hosts } : each.repair
    const task = exec && ['exec', hosts.join(','), ...invocation.flags, '-b', '-m', exec.module, '-a', exec.args]
    const words = repair ? runWords(repair, asGiven ? { flags: invocation.flags } : invocation) : (task ?? command)
    const fix = words && ['nodemend', ...words].map(shellQuote).join(' ')
    return { check, symptoms: [], ...finding, fix, repair }
  })
}

function runWords({ playbook, vars = {}, hosts }: Repair, invocation: Invocation): string[] {
  const limit = hosts?.join(',') ?? invocation.limit
  // The value of key=value ends at a space.
  const settings = Object.entries(vars).map(([name, value]) =>
    /[\s"'\\]/.test(value) ? JSON.stringify({ [name]: value }) : `${name}=${value}`,
  )
  return [
    'run',
    playbook,
    ...invocation.flags,
    ...(limit ? ['--limit', limit] : []),
    ...settings.flatMap((setting) => ['-e', setting]),
  ]
}
