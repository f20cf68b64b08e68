// What stops with each component, for the `breaks` of a finding.
import { PART } from '#controller/doctor/check.ts'

export const STOPS_KUBELET = [PART.kubelet, PART.readiness, PART.pods]
export const STOPS_RUNTIME = [PART.runtime, ...STOPS_KUBELET]
export const RUNTIMES = /^(?:containerd|crio|docker|dockerd|cri-dockerd?)$/
const BALANCER = /vip|nginx|haproxy|keepalived|lvscare/

/** By the name of a unit or a static pod. */
export function partsOf(component: string): string[] {
  if (RUNTIMES.test(component)) return STOPS_RUNTIME
  if (component === 'kubelet') return STOPS_KUBELET
  if (component === 'etcd') return [component, 'kube-apiserver']
  return BALANCER.test(component) ? [component, PART.endpoint, PART.readiness] : [component]
}
