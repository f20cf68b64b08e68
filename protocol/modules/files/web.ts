import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { anything, flag, integer, listOf, mapping, number, oneOf, path, text } from '../types.ts'
import { BACKUP_FILE, PATH_FACTS, backup, ownership } from './shared.ts'

const client = {
  headers: defaulted(mapping, {}, 'More request headers.'),
  http_agent: defaulted(text, 'nodemend', 'The User-Agent header.'),
  url_username: optional(text, 'The user for basic authentication.', ['user', 'username']),
  url_password: optional(text, 'The password for it.', ['password']),
  force_basic_auth: defaulted(flag, false, 'Send them at once, without waiting to be asked.'),
  validate_certs: defaulted(flag, true, "Verify the server's certificate against the host's trusted ones."),
  client_cert: optional(path, 'A PEM file on the host with a client certificate, and perhaps its key.'),
  client_key: optional(path, 'A PEM file on the host with that key.'),
  use_proxy: defaulted(flag, true, "Honour http_proxy, https_proxy and no_proxy of the task's environment."),
}

export const getUrl = defineSpec({
  name: 'get_url',
  about: 'Has the host download a file. A preview downloads it too, to compare, and writes nothing.',
  args: {
    url: required(text, 'An http, https or file URL.'),
    dest: required(path, 'The file to write, or an existing folder to put it in.'),
    checksum: optional(text, '`sha256:DIGEST` or `sha256:URL`, or another hash. A file that has it is not downloaded.'),
    force: defaulted(flag, false, 'Download even if the server has nothing newer than the file.'),
    timeout: defaulted(number, 10, 'Seconds that the server may stay silent.'),
    ...client,
    backup,
    ...ownership,
  },
  returns: {
    dest: 'The file.',
    status_code: 'The status of the response.',
    checksum_src: 'The SHA-1 of the download.',
    backup_file: BACKUP_FILE,
    ...PATH_FACTS,
  },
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
      oneOf('raw', 'json', 'form-urlencoded'),
      'raw',
      'How to encode a list or mapping in `body`.',
    ),
    status_code: defaulted(listOf(integer), [200], 'The statuses that mean success. No answer at all is -1.'),
    return_content: defaulted(flag, false, 'Register the body of the response.'),
    follow_redirects: defaulted(oneOf('safe', 'all', 'none'), 'safe', '`safe` follows them for GET and HEAD only.'),
    timeout: defaulted(number, 30, 'Seconds that the server may stay silent.'),
    ca_path: optional(path, 'A PEM file on the host with the certificates to trust.'),
    ...client,
    creates: optional(path, 'Send nothing if this path exists.'),
    removes: optional(path, 'Send nothing unless this path exists.'),
    dest: optional(path, 'A file or folder on the host to save the answer to a GET in.'),
    ...ownership,
  },
  returns: {
    status: 'The status. Each header is registered too, as `content_type` is.',
    content: 'The body, with `return_content`.',
    json: 'The parsed body, if it is JSON.',
    url: 'The URL that answered.',
    redirected: 'Whether that is another than was asked.',
  },
})
