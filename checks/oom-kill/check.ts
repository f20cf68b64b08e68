import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { groupBy, unique } from '#lib/data.ts'
import { count, listSome } from '#lib/words.ts'
import { componentOf, HOST_PART, isDown } from '../shared/host/parts.ts'
import { partsOf } from '../shared/parts.ts'

/** kubelet waits at most five minutes before it starts a container again, so a kill that recurs is younger than this. */
const RECURS_WITHIN_SECONDS = 330
const KILLED = /Killed process \d+ \((.+?)\)/
/** A kill at a limit starts with "Memory cgroup" instead. Before Linux 5.0, the line tells neither. */
const OF_THE_HOST = /^Out of memory/

export default defineCheck({
  id: 'oom-kill',
  finds: 'a component of the cluster that the kernel kills for lack of memory, and a host whose own memory runs out',
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'Out of memory: Killed process 4242 (kube-apiserver)',
      pattern: /out of memory: Kill|OOMKilled|oom-kill|System OOM/i,
      cause: 'the host has run out of memory, or a container has reached its limit',
    },
  ],
  needs: ['kernelLog'],
  uses: ['system', 'pods', 'services', 'unitCrashes', 'podCrashes'],
  evaluate(node) {
    const kills = (node.kernelLog?.lines ?? []).flatMap((line) => {
      const process = KILLED.exec(line.text)?.[1]
      return process ? { ...line, process, component: componentOf(process) ?? '' } : []
    })
    return groupBy(kills, ({ component }) => component).flatMap((same): Draft | [] => {
      const { component } = same[0]!
      // A workload that reaches its own limit is its owner's business.
      const counted = component ? same : same.filter(({ text }) => OF_THE_HOST.test(text))
      const last = counted.at(-1)
      if (!last || last.age > RECURS_WITHIN_SECONDS) return []
      const isStillDown = isDown(node, component)
      if (!isStillDown && counted.length < 2) return []
      const victims = listSome(unique(counted.map(({ process }) => process)))
      return {
        subject: component || 'host',
        severity: isStillDown ? 'error' : 'warning',
        message: component
          ? `The kernel kills ${component === 'cni' ? "the CNI's pod" : component} for lack of memory`
          : 'The host keeps running out of memory',
        evidence: [`at least ${count(counted.length, 'kill')} of ${victims}, the last ${last.age} s ago`, last.text],
        advice: OF_THE_HOST.test(last.text)
          ? "Add memory, or give pods memory limits and keep some back with kubelet's `systemReserved`."
          : 'Raise the memory limit in its manifest or unit, if it has one. Otherwise the host needs more memory.',
        breaks: component ? partsOf(component) : [],
        follows: [HOST_PART.memory],
      }
    })
  },
})
