import type { Planner, Wait } from '#agent/api/plan.ts'
import type { Workload } from '#agent/formats/kube-objects.ts'
import { CORE_DNS, KUBE_PROXY, KUBE_PROXY_CONFIG } from '#agent/kubeadm/addons.ts'
import { rolledOut } from '#agent/kubeadm/rollout.ts'
import { releaseIn } from '#lib/release.ts'
import type * as specs from './spec.ts'

export const waitForAddons: Planner<typeof specs.waitForAddons> = async ({ version }, host) => {
  const has = async (path: string) => (await host.api().get(path)) !== undefined
  const isNew: Wait = {
    what: `kube-proxy to be ${version}`,
    timeout: 10,
    hint: 'kubeadm upgrades it with the last control plane. Run again.',
    async until() {
      const found = releaseIn((await host.api().get<Workload>(KUBE_PROXY))?.spec.template.spec.containers[0]!.image)
      return found === version || `it is ${found}`
    },
  }
  const ofProxy = (await has(KUBE_PROXY_CONFIG)) && (await has(KUBE_PROXY)) ? [isNew, rolledOut(host, KUBE_PROXY)] : []
  return { waits: [...ofProxy, ...((await has(CORE_DNS)) ? [rolledOut(host, CORE_DNS)] : [])] }
}
