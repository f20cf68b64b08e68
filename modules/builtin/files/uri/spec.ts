import {
  anything,
  argType,
  flag,
  integer,
  listOf,
  number,
  oneOf,
  path,
  text,
  toFlag,
} from '#protocol/argument-types.ts'
import type { Body } from '#protocol/messages.ts'
import { defaulted, defineSpec, optional, required, signature } from '#protocol/spec.ts'
import { fileSettings, httpArguments } from '../arguments.ts'

const redirects = argType('one of safe, all, none, urllib2', (value) => {
  const isOn = toFlag(value)
  return isOn === undefined ? ['safe', 'all', 'none', 'urllib2'].find((word) => word === value) : isOn ? 'all' : 'none'
})

export const uri = defineSpec({
  name: 'uri',
  about:
    'Has the host send an HTTP request. GET, HEAD and OPTIONS only read, and a preview skips them unless they have a `dest`. ' +
    'Any other method is a change that cannot be rolled back.',
  args: {
    url: required(text, 'An http or https URL.'),
    method: defaulted(text, 'GET', 'The method.'),
    body: optional(anything, 'What to send.'),
    body_format: defaulted(
      oneOf('raw', 'json', 'form-urlencoded', 'form-multipart'),
      'raw',
      'How to encode a `body` that is no text. A part is text, or has `filename`, `content`, `mime_type` and `multipart_encoding`.',
    ),
    src: optional(path, 'A file to send, instead of `body`. It is looked up in files/.'),
    remote_src: defaulted(flag, false, '`src` and the files of a form are on the host.'),
    status_code: defaulted(listOf(integer), [200], 'The statuses that mean success. No answer at all is -1.'),
    return_content: defaulted(flag, false, 'Register the body of the response.'),
    follow_redirects: defaulted(
      redirects,
      'safe',
      '`safe` follows them for GET and HEAD only, and `urllib2` for POST too.',
    ),
    force: defaulted(flag, false, 'Ask caches on the way not to answer.'),
    unix_socket: optional(path, "A socket on the host to connect to, in place of the URL's server."),
    timeout: defaulted(number, 30, 'Seconds that the server may stay silent.'),
    ca_path: optional(path, 'A PEM file on the host with the certificates to trust.'),
    ...httpArguments,
    creates: optional(path, 'Send nothing if this path exists.'),
    removes: optional(path, 'Send nothing unless this path exists.'),
    dest: optional(path, 'A file or folder on the host to save the answer to a GET in.'),
    ...fileSettings,
  },
  returns: {
    status: 'The status. Each header is registered too, as `content_type` is.',
    content: 'The body, with `return_content`.',
    json: 'The parsed body, if it is JSON.',
    url: 'The URL that answered.',
    redirected: 'Whether that is another than was asked.',
  },
  agent: signature<{ offered?: Record<string, Body> }>(),
  runs: 'request',
})
