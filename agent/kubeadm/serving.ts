import type { HasFiles } from '../api/host.ts'
import { isLoopback, parseAddress, splitHostPort } from '../formats/address.ts'
import { findApiBalancers } from './api-route.ts'
import { findVips } from './balancers.ts'
import { readKubelet } from './kubelet.ts'
import { findEtcd } from './local-etcd.ts'
import { isControlPlane } from './static-pods.ts'

/** Such hosts go down one at a time. */
export function servesOthers(host: HasFiles): boolean {
  return servesApi(host) || findEtcd(host) !== undefined
}

/** Only etcd or a balancer runs there. Any other host without kubelet's kubeconfig is a node that has lost it. */
export function isNoNode(host: HasFiles): boolean {
  return !host.files.stat(readKubelet(host).kubeconfig) && !isControlPlane(host) && servesOthers(host)
}

/** Whether the way of other hosts to the API can lead through this one. lvscare and loopback serve only their own host. */
export function servesApi(host: HasFiles): boolean {
  const isOpen = (listen: string) => {
    const { host: name } = splitHostPort(listen)
    const address = parseAddress(name)
    return address ? !isLoopback(address) : name !== 'localhost'
  }
  const shared = findApiBalancers(host).filter(({ program, listens }) => program !== 'lvscare' && listens.some(isOpen))
  return isControlPlane(host) || shared.length > 0 || findVips(host).length > 0
}
