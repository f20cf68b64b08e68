import { defaulted, defineSpec, oneOf, required, signature, text } from '#protocol/spec.ts'

export const asyncStatus = defineSpec({
  name: 'async_status',
  about: 'Tells whether a job has ended, and gives its result if it has.',
  args: {
    jid: required(text, 'The `ansible_job_id` that the task registered.'),
    mode: defaulted(oneOf('status', 'cleanup'), 'status', "`cleanup` removes the job's files."),
  },
  agent: signature<{ folder: string }>(),
  returns: { finished: "Whether it has ended. If so, the other values are those of the job's module." },
  drift: 'nothing',
})
