import type { Planner, Wait } from '#agent/api/plan.ts'
import { etcdUnitSettles, findEtcdUnit } from '#agent/kubeadm/running-etcd.ts'
import { staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { bootId, runningKernel } from '../boot-state.ts'
import type * as specs from './spec.ts'

export const verifyBoot: Planner<typeof specs.verifyBoot> = ({ kernel, require_paths, timeout }, host) => {
  const hint = 'Check the default entry of its boot loader. It is not rebooted again unless you add `-e again=true`.'
  const runsKernel: Wait = {
    what: `kernel ${kernel}`,
    timeout: 0,
    until: () =>
      runningKernel(host) === kernel || refuse(`The host came back on ${runningKernel(host)}, not ${kernel}`, hint),
  }
  const paths = require_paths.map((path): Wait => {
    const until = () => host.files.lstat(path) !== undefined || 'it does not exist'
    return { what: path, timeout, until, hint: 'Check that this kernel provides it.' }
  })
  const pods = CONTROL_PLANE.filter((name) => findStaticPod(host, name)?.stopped === false).map((name) =>
    staticPodSettles(host, name),
  )
  const etcd = findEtcdUnit(host)
  return {
    waits: [runsKernel, ...paths, ...(etcd ? [etcdUnitSettles(host, etcd)] : []), ...pods],
    result: { boot_id: bootId(host) },
  }
}
