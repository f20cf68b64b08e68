import { keepalivedInstance } from '#agent/formats/balancer-config.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import { readManifest } from '#agent/kubeadm/static-pods.ts'
import { defineCollector, EVERY_ROLE } from '../../collector.ts'

/** The VIPs that exactly one host should hold. With BGP, or in a routing table, kube-vip's are on many. */
export const vips = defineCollector({ on: EVERY_ROLE }, ({ host }) =>
  findVips(host).flatMap(({ program, address, sources }) => {
    const config = sources.map((path) => host.files.readText(path)).join('\n')
    const vrrp = program === 'keepalived' ? keepalivedInstance(config, address) : undefined
    const settings = vrrp ? [] : (readManifest(host, sources[0]!)[0]?.pod.spec.containers[0]!.env ?? [])
    const isOn = (setting: string) => settings.some(({ name, value }) => name === setting && String(value) === 'true')
    return vrrp || (isOn('vip_arp') && !isOn('bgp_enable')) ? { program, address, place: sources[0]!, vrrp } : []
  }),
)
