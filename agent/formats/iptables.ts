/** The chains of Kubernetes and the known CNIs. CNI-* chains are left out: Podman uses them too. */
const CLUSTER_CHAIN = /^(?:KUBE-|FLANNEL|cali-|(?:OLD_)?CILIUM_|WEAVE|ANTREA-)/
/** How the CNIs mark the rules that they put in built-in chains. */
const CLUSTER_COMMENT = / --comment "?(?:cali:|cilium: |cilium-feeder: |flanneld |Antrea: )/

/**
 * From the output of iptables-save, the input for `iptables-restore --noflush` that deletes the cluster's chains and
 * the rules that lead to them. It names no other chain, so it can change no policy.
 */
export function clusterRulesRemoval(saved: string): string {
  return [...saved.matchAll(/^(\*\w+)\n([^]*?)^COMMIT$/gm)]
    .flatMap(([, table = '', body = '']) => {
      const lines = body.split('\n')
      const chains = lines.flatMap((line) => /^:(\S+)/.exec(line)?.[1] ?? []).filter((name) => CLUSTER_CHAIN.test(name))
      const steps = [
        ...lines.filter(isClusterRuleInOtherChain).map((rule) => rule.replace('-A', '-D')),
        ...chains.map((name) => `-F ${name}`),
        ...chains.map((name) => `-X ${name}`),
      ]
      return steps.length > 0 ? [table, ...steps, 'COMMIT', ''].join('\n') : []
    })
    .join('')
}

function isClusterRuleInOtherChain(line: string): boolean {
  const chain = /^-A (\S+)/.exec(line)?.[1]
  if (!chain || CLUSTER_CHAIN.test(chain)) return false
  const target = / -[jg] (\S+)/.exec(line.replace(/"(?:\\.|[^"\\])*"/g, '""'))?.[1] ?? ''
  return CLUSTER_CHAIN.test(target) || CLUSTER_COMMENT.test(line)
}
