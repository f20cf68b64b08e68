import type { Image } from '../../api/containers.ts'
import { readJournal } from '../../os/journal.ts'
import { readKubelet } from '../kubelet.ts'
import { criSetting, readContainerd, setCri, textsOf } from './containerd-config.ts'
import type { Fault } from './examine.ts'
import { sourceOf, type RuntimeView } from './runtime-view.ts'

const LOG_LINES = 400
/** kubelet tries again every few seconds, for as long as it has a pod to start. */
const RECENT = '--since=-10min'
const PULL_FAILED = /failed to (?:get sandbox image|pull (?:and unpack )?image|resolve reference)/

/** An image that is not there is pulled, so it is a fault only with a sign that this does not work. No registry is asked. */
export async function missingPauseImage(view: RuntimeView): Promise<Fault | undefined> {
  const containerd = readContainerd(view, view.defaults)
  const setting = criSetting(containerd, ['sandbox_image'])
  const [wanted] = textsOf(setting.value)
  const { images } = view
  if (!wanted || !images || isAmong(images, wanted)) return undefined
  const failure = await failedPull(view, wanted)
  const registry = fullName(wanted).split('/')[0]!
  const hasPulled = images.some(({ digests }) => digests.some((name) => name.startsWith(`${registry}/`)))
  const other = await presentPauseImage(view, images)
  if (!failure && (hasPulled || !other)) return undefined
  return {
    kind: 'pause-image',
    subject: wanted,
    isByDefault: !setting.place,
    severity: failure ? undefined : 'warning',
    message: `The pause image is not on the host, and ${failure ? 'cannot be pulled' : 'may be out of reach'}`,
    evidence: [
      `containerd wants ${wanted} (${sourceOf(containerd, setting)})`,
      failure ? `the log says: ${failure}` : `no image on the host was pulled from ${registry}`,
      ...(other ? [`the host has ${other}`] : []),
    ],
    advice: `Let the host reach ${registry}, or bring the image with \`ctr -n k8s.io images import\`.`,
    cure: () => (other ? { why: `use ${other}`, files: setCri(containerd, ['sandbox_image'], other) } : undefined),
  }
}

/** The end of the line, which has the reason. */
async function failedPull(view: RuntimeView, image: string): Promise<string | undefined> {
  const entries = await readJournal(view, LOG_LINES, RECENT, '--unit=containerd.service', '--unit=kubelet.service')
  const line = entries.findLast(({ text }) => PULL_FAILED.test(text) && text.includes(image))?.text
  return line
    ?.replace(/\\+"/g, '"')
    .replace(/"+(?: pod=.*)?$/s, '')
    .replace(/^.*failed to resolve reference "[^"]*": /s, '')
    .slice(-200)
}

/** The one that sandboxes run on is known to work. */
async function presentPauseImage(view: RuntimeView, images: Image[]): Promise<string | undefined> {
  const runtime = view.containers()
  const [newest] = (await runtime.sandboxes()).filter(({ ready }) => ready).sort((a, b) => b.created - a.created)
  const named = images.flatMap(({ tags }) => tags).filter((tag) => /\/(?:mirrored-)?pause(?:-\w+)?:/.test(tag))
  const candidates = [
    newest && (await runtime.originOf!(newest.id)).image,
    readKubelet(view).flags['pod-infra-container-image'],
    ...named.sort((a, b) => b.split(':').at(-1)!.localeCompare(a.split(':').at(-1)!, 'en', { numeric: true })),
  ]
  return candidates.find((name) => name && isAmong(images, name))
}

function isAmong(images: Image[], name: string): boolean {
  const digest = /sha256:\w+$/.exec(name)?.[0]
  if (name === digest) return true
  return images.some(({ tags, digests }) =>
    digest ? digests.some((each) => each.endsWith(digest)) : tags.includes(fullName(name)),
  )
}

/** As the runtime lists it: `pause` is docker.io/library/pause:latest. */
function fullName(name: string): string {
  const tagged = /[:@][^/]*$/.test(name) ? name : `${name}:latest`
  const withHost = /^(?:[^/]*[.:][^/]*|localhost)\//.test(name) ? tagged : `docker.io/${tagged}`
  return withHost.replace(/^docker\.io\/(?=[^/]+$)/, 'docker.io/library/')
}
