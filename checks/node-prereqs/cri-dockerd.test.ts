import t from 'tap'
import { cniConflict } from '#modules/kubeadm/pods/cni-conflict/plan.ts'
import { hostWith } from '../../test/agent/cluster/fake-cluster.ts'
import nodePrereqs from './check.ts'
import { system } from './collect.ts'

const endpoint = (socket) => ({
  '/var/lib/kubelet/kubeadm-flags.env': `KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix://${socket}"\n`,
})
const CRI_DOCKERD = endpoint('/var/run/cri-dockerd.sock')
const KUBESPRAY = {
  ...CRI_DOCKERD,
  '/etc/systemd/system/cri-dockerd.service': '[Service]\nExecStart=/usr/local/bin/cri-dockerd\n',
}
const DOCKERSHIM = { '/var/lib/kubelet/kubeadm-flags.env': 'KUBELET_KUBEADM_ARGS="--network-plugin=cni"\n' }

t.test('doctor restarts Docker only when Docker is down', async (t) => {
  for (const [files, docker, restarted] of [
    [CRI_DOCKERD, 'LoadState=loaded\nActiveState=active', 'cri-docker'],
    [KUBESPRAY, 'LoadState=loaded\nActiveState=active', 'cri-dockerd'],
    [CRI_DOCKERD, 'LoadState=loaded\nActiveState=failed', 'docker'],
    [CRI_DOCKERD, 'LoadState=not-found\nActiveState=inactive', 'cri-docker'],
  ]) {
    const answers = {
      'docker.service': docker,
      'kubelet.service': 'ActiveState=active',
      '{{.CgroupDriver}}': 'systemd',
    }
    const host = {
      ...(await hostWith(t, files)),
      containers: () => ({ sandboxes: () => Promise.reject(new Error('refused')) }),
      query: async (argv) => ({ rc: 0, stdout: answers[argv.at(-1)] }),
    }
    const drafts = nodePrereqs.evaluate({ system: await system.read({ host }), clockAhead: 0 }, { nodes: [] })
    const restarts = drafts.flatMap(({ exec }) => (exec?.module === 'systemd' ? exec.args : []))
    t.same(restarts, [`name=${restarted} state=restarted`])
    t.match(drafts.find(({ subject }) => subject === 'cgroup driver').evidence, [/, and docker has systemd/])
  }
})

t.test('fix-cni-conflict restarts what calls the CNI', async (t) => {
  for (const [files, expected] of [
    [CRI_DOCKERD, ['cri-docker', 'kubelet']],
    [KUBESPRAY, ['cri-dockerd', 'kubelet']],
    [DOCKERSHIM, ['kubelet']],
  ]) {
    const host = await hostWith(t, {
      ...files,
      '/etc/kubernetes/kubelet.conf': '',
      '/etc/cni/net.d/00-stray.conf': '{"name":"stray","type":"bridge"}',
      '/etc/cni/net.d/10-flannel.conf': '{"name":"cbr0","type":"flannel"}',
    })
    const { changes } = await cniConflict({ cnis: ['flannel'] }, host)
    t.same(
      changes.flatMap(({ name }) => name ?? []),
      expected,
    )
  }
})
