import { parseCidr } from '#agent/formats/address.ts'
import { listed } from '#agent/kubeadm/local-etcd.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { defineCollector } from '../collector.ts'

const USUAL_MASK = { 4: 24, 6: 64 }

/** How this host's kube-controller-manager gives each Node its pod range. */
export const rangeAllocation = defineCollector({ on: ['control-plane'] }, ({ host }) => {
  const pod = findStaticPod(host, 'kube-controller-manager')
  if (!pod) return undefined
  const flags = flagsOf(pod)
  const pools = listed(flags['cluster-cidr']).flatMap((range) => {
    const cidr = parseCidr(range)
    if (!cidr) return []
    const { family } = cidr.address
    const mask = Number(flags[`node-cidr-mask-size-ipv${family}`] ?? flags['node-cidr-mask-size'] ?? USUAL_MASK[family])
    return { range, mask, nodes: Math.floor(2 ** (mask - cidr.prefix)) }
  })
  return { manifest: pod.path, isOn: /^(?:1|t|true)$/i.test(flags['allocate-node-cidrs'] ?? 'false'), pools }
})
