import t from 'tap'
import { planLines } from '#controller/report/plan.ts'
import { renderLine } from '#controller/report/text.ts'
import { NodeEvidence } from '#modules/kubeadm/maintenance/wait-for-node/node-evidence.ts'
import { blockedDrain, cluster, liveNode, NODE } from './cluster.ts'
import { errorsOf } from './support.ts'

t.test('only evidence from after the change counts', async (t) => {
  const at = (seconds) => new Date(seconds * 1000).toISOString()
  /** Each look is [now, pid, started, heartbeat], in seconds. */
  const judge = (...looks) => {
    const evidence = new NodeEvidence()
    return looks.map(([now, pid, started, heartbeat]) => {
      const kubelet = {
        now: now * 1000,
        process: pid && { pid, started: started * 1000 },
        fault: pid ? undefined : 'dead',
      }
      const faults = [evidence.kubeletFault(kubelet), evidence.nodeFault({ heartbeat: at(heartbeat) })]
      return faults.find(Boolean)?.replace('kubelet ', '') ?? 'ok'
    })
  }
  const [young, silent, dying] = ['has only just started', 'has not reported since the change', 'does not stay up']
  t.same(judge([100, 7, 100, 95], [101, 7, 100, 101], [110, 7, 100, 101]), [young, young, 'ok'], 'a sound restart')
  t.same(judge([100, 7, 100, 95], [101, undefined, 0, 95], [111, 8, 111, 95]), [young, 'dead', dying], 'a typo')
  t.same(judge([100, 7, 100, 95], [130, 7, 100, 95]), [young, silent], 'it runs and never reports')
  t.same(judge([100, 7, 99, 99], [112, 8, 111, 112], [123, 8, 111, 122]), [young, dying, dying], 'it reports and dies')
  t.same(judge([100, 7, 5, 99], [109, 7, 5, 109]), [silent, 'ok'], 'it was not restarted')
})

t.test('a node that fails its wait stays cordoned, until a later run has verified it', async (t) => {
  const node = liveNode()
  const tasks = [{ block: [{ drain: { node: 'w1' } }, { wait_for_node: { node: 'w1', timeout: '{{ seconds }}' } }] }]
  const { cli, objects } = await cluster(t, tasks, node)
  node.isSilent = true
  const failed = await cli('run site.yml -e seconds=1')
  t.match(errorsOf(failed), [{ code: 'timeout', message: /has not reported since the change\nw1 stays cordoned/ }])
  t.match(failed.events.at(-1).left, [{ what: /^the cordon of node w1, which failed verification/ }])
  await cli('exec all -m drain -a node=w1')
  t.strictSame(objects[NODE].spec, { unschedulable: true }, 'a drain alone does not lift it')

  node.isSilent = false
  const mended = await cli('run site.yml -e seconds=60')
  t.strictSame([mended.status, mended.events.at(-1).left], [0, undefined])
  t.strictSame([objects[NODE].spec, objects[NODE].metadata.annotations], [{}, {}])
})

t.test('a budget that will block a drain is in the plan', async (t) => {
  const { cli } = await cluster(t, [{ confirm: {} }, { drain: { node: 'w1' } }], blockedDrain())
  const { steps } = (await cli('run site.yml')).events.find(({ type }) => type === 'plan')
  t.match(
    planLines(steps)
      .map((line) => renderLine(line, false))
      .join('\n'),
    /\[blocked\] The disruption budget shop\/keep-db would block the eviction of shop\/db\n! 1 drain would wait/,
  )
})

t.test('a wait that is delegated to a control plane asks for the same evidence', async (t) => {
  const node = Object.assign(liveNode(), { isSilent: true })
  const { cli } = await cluster(t, [{ wait_for_node: { node: 'w1', timeout: 0 }, delegate_to: 'cp1' }], node)
  t.match(errorsOf(await cli('run site.yml')), [{ code: 'timeout', message: /has not reported since the change/ }])
})
