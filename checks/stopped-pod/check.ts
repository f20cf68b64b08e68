import { defineCheck, plainWord, type Draft } from '#controller/doctor/check.ts'
import { API_REFUSED } from '../shared/errors.ts'

export default defineCheck({
  id: 'stopped-pod',
  finds: 'a static pod, or an etcd unit, that a run has stopped and not started again',
  before: ['stale-address'],
  explains: [{ ...API_REFUSED, cause: 'a run has left etcd or the API server stopped' }],
  needs: ['stoppedPods'],
  evaluate: ({ stoppedPods = [] }) =>
    stoppedPods.map((name): Draft => ({
      subject: name,
      severity: 'error',
      message: `${name} is held stopped`,
      evidence: ['a `static_pods` task with `state: stopped` holds it, and nothing starts it by itself'],
      advice: 'Finish or roll back the run that stopped it. If that work is over, the command below starts it.',
      exec: { module: 'static_pods', args: `components=${plainWord(name)} state=started` },
      breaks: [name],
    })),
})
