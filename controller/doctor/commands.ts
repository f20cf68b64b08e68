// The commands that doctor prints. Each runs as it stands.
import { shellQuote } from '../../protocol/data.ts'
import type { Finding, Repair } from './finding.ts'
import type { Judged } from './judge.ts'

/** How doctor itself was called. */
export interface Invocation {
  /** The flags that name the inventory and say how to log in. */
  flags: string[]
  limit?: string
}

export function withCommands(judged: Judged[], invocation: Invocation): Finding[] {
  const remedyOf = ({ repair, exec }: Judged) => JSON.stringify([repair?.playbook, repair?.vars, exec])
  // Hosts that need the same remedy get one command.
  const hostsByRemedy = new Map<string, Set<string>>()
  for (const each of judged)
    hostsByRemedy.set(remedyOf(each), (hostsByRemedy.get(remedyOf(each)) ?? new Set<string>()).add(each.host))
  return judged.map((each) => {
    const { key, check, severity, host, message, evidence, symptoms = [], advice, causedBy, exec } = each
    const hosts = [...hostsByRemedy.get(remedyOf(each))!]
    const repair = each.repair?.hosts ? { ...each.repair, hosts } : each.repair
    const task = exec && ['exec', hosts.join(','), ...invocation.flags, '-b', '-m', exec.module, '-a', exec.args]
    const words = repair ? runWords(repair, invocation) : (task ?? each.command)
    const fix = words && ['nodemend', ...words].map(shellQuote).join(' ')
    return { check, severity, host, message, evidence, symptoms, fix, repair, advice, key, causedBy }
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
