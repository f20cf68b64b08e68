// Keeps of a firewall what can decide on a packet between hosts, so that the facts stay small.
import type { Chain, FirewallTable, Rule } from '#protocol/firewall.ts'

/** kube-proxy's and kubelet's own. They decide only on packets for Services and for loopback. */
const FOR_SERVICES = /^KUBE-(?:SERVICES|EXTERNAL-SERVICES|NODE-?PORTS?|(?:PROXY-)?FIREWALL|FORWARD|IPVS-.*)$/
/** A CNI's network policies. They differ from pod to pod, and may accept what a later rule would drop. */
const FOR_POLICIES = /^(?:cali-|KUBE-(?:ROUTER|POD-FW|NWPLCY)|WEAVE-NPC|ANTREA-|CNI-)/
const MOST_RULES = 1000

export function pruned(tables: FirewallTable[]): FirewallTable[] {
  const kept = tables.map((table) => ({ ...table, chains: reachable(table.chains) }))
  const canDrop = ({ policy, rules }: Chain) => policy === 'drop' || rules.some(({ action }) => action === 'drop')
  return kept.some(({ chains }) => chains.some(canDrop)) ? kept.filter(({ chains }) => chains.length > 0) : []
}

function reachable(chains: Chain[]): Chain[] {
  const byName = new Map(chains.map((chain) => [chain.name, chain]))
  const kept = new Map<string, Chain>()
  const keep = (chain: Chain): Chain => {
    if (kept.has(chain.name)) return kept.get(chain.name)!
    const copy: Chain = { ...chain, rules: [] }
    kept.set(chain.name, copy)
    copy.rules = chain.rules.slice(0, MOST_RULES).flatMap(follow)
    if (chain.rules.length > MOST_RULES)
      copy.rules.push(mayAccept({ text: '', matches: [] }, `the rest of ${chain.name}`))
    return copy
  }
  const follow = (rule: Rule): Rule[] => {
    const next = rule.target ? byName.get(rule.target) : undefined
    if (!next) return [rule]
    if (FOR_POLICIES.test(next.name)) return [mayAccept(rule, `the CNI's chain ${next.name}`)]
    const isIdle = FOR_SERVICES.test(next.name) || keep(next).rules.length === 0
    return isIdle && rule.action === 'jump' ? [] : [rule]
  }
  chains.filter(({ hook }) => hook).forEach(keep)
  return [...kept.values()].filter(({ policy, rules }) => policy === 'drop' || rules.length > 0)
}

function mayAccept({ text, matches }: Pick<Rule, 'text' | 'matches'>, unknown: string): Rule {
  return { text, matches, unknown, action: 'accept' }
}
