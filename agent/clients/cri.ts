import { messageOf, NodemendError } from '#lib/errors.ts'
import type { Container, Containers, Image, Sandbox, SandboxOrigin } from '../api/containers.ts'
import { podOfContainer } from '../formats/kube-objects.ts'
import { encode, mapAt, messageAt, messagesAt, numberAt, textAt, type Message } from '#lib/protobuf.ts'
import { GRPC, withGrpc, type Exchange } from './grpc.ts'
import { endingLeakedTask } from './leaked-tasks.ts'

// Field numbers are those of the Kubernetes CRI's api.proto, which v1 and v1alpha2 share.

type Call = (method: string, request: Buffer) => Promise<Message | undefined>

const STATES = ['created', 'running', 'exited'] as const
const CALL_SECONDS = 15
const PULL_SECONDS = 900
const VERBOSE = 1
const HOST_NETWORK = 2

export function openCri(socket: string): Containers {
  const once = (method: string, request: Buffer, seconds = 0) =>
    inSession(socket, CALL_SECONDS + seconds, (call) => call(method, request))
  return {
    sandboxes: async () => messagesAt((await once('ListPodSandbox', encode()))!, 1).map(toSandbox),
    containers: (...names) => inSession(socket, CALL_SECONDS, (call) => listContainers(call, names)),
    stop: async (id, seconds) => void (await once('StopContainer', encode(id, seconds), seconds)),
    remove: (id) => endingLeakedTask(socket, once('RemoveContainer', encode(id))),
    async removeSandbox(id) {
      await once('StopPodSandbox', encode(id))
      await endingLeakedTask(socket, once('RemovePodSandbox', encode(id)))
    },
    images: async () => messagesAt((await once('ListImages', encode()))!, 1).map(toImage),
    async pull(image) {
      const named = encode(encode(image))
      if ((await once('ImageStatus', named))?.has(1)) return
      if (!(await once('PullImage', named, PULL_SECONDS))) throw new NodemendError('api-error', 'it was not found')
    },
    originOf: async (id) => toOrigin(await once('PodSandboxStatus', encode(id, VERBOSE))),
    async runSandbox({ name, uid, namespace }, cgroupParent) {
      const linux = encode(cgroupParent, encode(encode(HOST_NETWORK)))
      const config = encode(encode(name, uid, namespace), [], [], [], [], [], [], linux)
      const answer = await once('RunPodSandbox', encode(config))
      if (!answer) throw new NodemendError('api-error', 'the runtime lacks something that a sandbox needs')
      return textAt(answer, 1)
    },
  }
}

function toImage(image: Message): Image {
  const names = (field: number) => (image.get(field) ?? []).map(String)
  return { tags: names(2), digests: names(3) }
}

function toOrigin(answer: Message | undefined): SandboxOrigin {
  type Info = { image?: string; runtimeType?: string; runtimeOptions?: { systemd_cgroup?: boolean } | null }
  const { image, runtimeType, runtimeOptions } = JSON.parse((answer && mapAt(answer, 2).info) ?? '{}') as Info
  const isRunc = runtimeType?.startsWith('io.containerd.runc.') && textAt(messageAt(answer!, 1), 9) === ''
  return { image, systemdCgroup: isRunc ? runtimeOptions?.systemd_cgroup === true : undefined }
}

function toSandbox(sandbox: Message): Sandbox {
  const metadata = messageAt(sandbox, 2)
  return {
    id: textAt(sandbox, 1),
    pod: { name: textAt(metadata, 1), uid: textAt(metadata, 2), namespace: textAt(metadata, 3) },
    ready: numberAt(sandbox, 3) === 0,
    created: numberAt(sandbox, 4) / 1e6,
    labels: mapAt(sandbox, 5),
    annotations: mapAt(sandbox, 6),
  }
}

async function listContainers(call: Call, names: string[]): Promise<Container[]> {
  const listed = messagesAt((await call('ListContainers', encode()))!, 1)
  const wanted = listed.filter((entry) => names.length === 0 || names.includes(textAt(messageAt(entry, 3), 1)))
  const answers = await Promise.all(wanted.map((entry) => call('ContainerStatus', encode(textAt(entry, 1), VERBOSE))))
  return answers
    .flatMap((answer, index) => (answer ? toContainer(wanted[index]!, answer) : []))
    .sort((a, b) => b.created - a.created)
}

function toContainer(entry: Message, answer: Message): Container {
  const status = messageAt(answer, 1)
  const state = STATES[numberAt(status, 3)] ?? 'unknown'
  const info = JSON.parse(mapAt(answer, 2).info ?? '{}') as { pid?: number; runtimeSpec?: Pick<Container, 'process'> }
  const process = info.runtimeSpec?.process
  return {
    id: textAt(entry, 1),
    sandboxId: textAt(entry, 2),
    name: textAt(messageAt(entry, 3), 1),
    pod: podOfContainer(mapAt(entry, 8)),
    state,
    annotations: mapAt(entry, 9),
    created: numberAt(entry, 7) / 1e6,
    started: numberAt(status, 5) / 1e6,
    finished: numberAt(status, 6) / 1e6,
    exitCode: numberAt(status, 7),
    reason: textAt(status, 10),
    message: textAt(status, 11),
    pid: state === 'running' ? info.pid : undefined,
    process: process && { args: process.args ?? [], env: process.env ?? [] },
  }
}

async function inSession<T>(socket: string, seconds: number, work: (call: Call) => Promise<T>): Promise<T> {
  const net = await import('node:net')
  try {
    const connect = () => net.connect(socket)
    return await withGrpc(connect, seconds, (exchange) => work(caller(exchange)))
  } catch (error) {
    throw new NodemendError('api-error', `The container runtime at ${socket}: ${messageOf(error)}`, {
      hint: 'Check that it runs, with `systemctl status`.',
    })
  }
}

/** A call gives undefined if what it names is gone. */
function caller(exchange: Exchange): Call {
  return async (method, request) => {
    let body: Message = new Map()
    const service = method.includes('Image') ? 'ImageService' : 'RuntimeService'
    const ask = (version: string) =>
      exchange(`/runtime.${version}.${service}/${method}`, request, (message) => (body = message))
    let answer = await ask('v1')
    if (answer.status === GRPC.unimplemented) answer = await ask('v1alpha2')
    if (answer.status === GRPC.ok) return body
    if (answer.status !== GRPC.notFound) throw new Error(`${method}: ${answer.reason}`)
  }
}
