// If kubelet gives up on starting a container, as when it is restarted, containerd may keep the container's task. CRI then
// lists the container as exited, and refuses for good to remove it or its sandbox. Only containerd's own API ends the task.
import { messageOf } from '#lib/errors.ts'
import { encode } from '#lib/protobuf.ts'
import { withGrpc } from './grpc.ts'

const TASKS = '/containerd.services.tasks.v1.Tasks'
const OF_KUBERNETES = { 'containerd-namespace': 'k8s.io' }
const SIGKILL = 9
const ALL_PROCESSES = 1
const CALL_SECONDS = 15

/** The removal still fails, and the next try finds the task dead or gone. */
export async function endingLeakedTask(socket: string, removal: Promise<unknown>): Promise<void> {
  try {
    await removal
  } catch (error) {
    const id = /cannot delete running task ([0-9a-f]{64})/.exec(messageOf(error))?.[1]
    if (id) await endTask(socket, id)
    throw error
  }
}

async function endTask(socket: string, id: string): Promise<void> {
  const net = await import('node:net')
  await withGrpc(
    () => net.connect(socket),
    CALL_SECONDS,
    async (exchange) => {
      await exchange(`${TASKS}/Kill`, encode(id, [], SIGKILL, ALL_PROCESSES), () => {}, OF_KUBERNETES)
      await exchange(`${TASKS}/Delete`, encode(id), () => {}, OF_KUBERNETES)
    },
  )
}
