import t from 'tap'
import { hostWith } from '../../test/agent/cluster/fake-cluster.ts'
import { system } from './collect.ts'

const containerd = (version, runc, other = runc) => ({
  'containerd config dump': `version = ${version}
      default_runtime_name = 'runc'
          [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.kata.options]
            SystemdCgroup = ${other}
          [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
            Args = []
            SystemdCgroup = ${runc}
`,
})
const crio = (minor, config) => ({ 'crio --version': `crio version 1.${minor}.2`, 'crio config': config })
const CGROUPFS = '[crio.runtime]\ncgroup_manager = "cgroupfs"\n'
const gate = (on) => `featureGates:\n  KubeletCgroupDriverFromCRI: ${on}\n`

t.test("the runtime's driver is compared unless kubelet takes it over", async (t) => {
  for (const [name, minor, answers, expected, config = '', files = {}] of [
    ['containerd 1 never tells', 33, containerd(2, false), 'cgroupfs'],
    ['containerd 2 is not asked by 1.30', 30, containerd(3, false), 'cgroupfs'],
    ['but by 1.31', 31, containerd(3, false), undefined],
    ['and with the gate on', 29, containerd(3, false), undefined, gate(true)],
    ['not with it off', 32, containerd(3, true), 'systemd', gate(false)],
    ['only the default runtime counts', 30, containerd(2, false, true), 'cgroupfs'],
    ['CRI-O is not asked by 1.30', 30, crio(30, CGROUPFS), 'cgroupfs'],
    ['its default', 30, crio(30, '# cgroup_manager = "systemd"\n'), 'systemd'],
    ['its flag', 30, crio(30, CGROUPFS), 'systemd', '', { '/proc/7/cmdline': 'crio\0--cgroup-manager\0systemd\0' }],
    ['it is asked by 1.31', 31, crio(31, CGROUPFS), undefined],
    ['and cannot tell before 1.28', 31, crio(27, CGROUPFS), 'cgroupfs'],
    ['a runtime that says nothing', 30, {}, undefined],
  ]) {
    const runtime = 'crio config' in answers ? 'crio' : 'containerd'
    const kubelet = `containerRuntimeEndpoint: unix:///run/${runtime}/${runtime}.sock\n${config}`
    const all = { 'kubelet --version': `Kubernetes v1.${minor}.4`, ...answers }
    const host = {
      ...(await hostWith(t, { '/var/lib/kubelet/config.yaml': kubelet, ...files })),
      containers: () => ({ sandboxes: async () => [] }),
      async query(argv) {
        const stdout = argv[0] === 'systemctl' ? 'MainPID=7\n' : all[argv.join(' ')]
        return { rc: stdout ? 0 : 127, stdout: stdout ?? '', stderr: '' }
      },
    }
    t.equal((await system.read({ host })).cgroupDrivers.runtime, expected, name)
  }
})
