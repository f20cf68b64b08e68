import { set } from '../../test/support/sample-facts.ts'
import { kernelSaid } from '../../test/support/sample-machine.ts'

const atLimit = (name) =>
  `Memory cgroup out of memory: Killed process 2908 (${name}) total-vm:208060kB, anon-rss:64296kB`
const ofHost = (name) => `Out of memory: Killed process 2908 (${name}) total-vm:208060kB, anon-rss:64296kB`
const stop = ({ pods }) => set(pods[2], { running: false, difference: 'has exited with status 137' })

export const cases = {
  'it explains the pod that is down': [
    ({ cp1 }) => (kernelSaid(cp1, [20, atLimit('kube-controller')]), stop(cp1)),
    'error oom-kill cp1',
  ],
  'but not with an old kill': [
    ({ cp1 }) => (kernelSaid(cp1, [500, atLimit('kube-controller')]), stop(cp1)),
    'error control-plane-health cp1',
  ],
  'one kill that is over': [({ cp1 }) => kernelSaid(cp1, [20, ofHost('etcd')])],
  'kills that recur': [
    ({ w1 }) => kernelSaid(w1, [200, atLimit('coredns')], [20, atLimit('coredns')]),
    'warning oom-kill w1',
  ],
  'a workload at its own limit': [({ w1 }) => kernelSaid(w1, [60, atLimit('java')], [20, atLimit('java')])],
  'the whole host': [({ w1 }) => kernelSaid(w1, [60, ofHost('java')], [20, ofHost('node')]), 'warning oom-kill w1'],
}
