import type { Containers } from '../api/containers.ts'
import type { Host } from '../api/host.ts'
import { criSocket, DOCKERSHIM } from '../kubeadm/kubelet.ts'
import { openCri } from './cri.ts'
import { openDocker } from './docker.ts'

export function openContainers(host: Pick<Host, 'files' | 'query'>): Containers {
  const socket = criSocket(host)
  return socket === DOCKERSHIM ? openDocker(host) : openCri(socket)
}
