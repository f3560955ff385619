# One call at a time to the games API, on a connection that is kept, and polled once a frame.
# No redirect is followed, so the token stays with its server.

const Platform = preload("platform.gd")
const Values = preload("values.gd")
const TIMEOUT = 15.0  # seconds
const MAX_RETRY_AFTER = 300.0  # seconds
const MAX_ANSWER = 16000000  # bytes
const WORKING = [
	HTTPClient.STATUS_RESOLVING,
	HTTPClient.STATUS_CONNECTING,
	HTTPClient.STATUS_REQUESTING,
	HTTPClient.STATUS_BODY,
]

var busy = false

var _server
var _http = HTTPClient.new()
var _unsent = null  # the request, until there is a connection
var _deadline = 0.0
var _status = 0
var _retry_after = 0.0
var _content


func _init(server):
	_server = Values.read_server(server)


# GET, or POST a body.
func start(path, token, body):
	var headers = []
	if token != "":
		headers.append("Authorization: Bearer " + token)
	if body != "":
		headers.append("Content-Type: application/json")
	busy = true
	_unsent = {"path": _server.path + path, "headers": headers, "body": body}
	_deadline = Platform.clock() + TIMEOUT
	_status = 0
	_retry_after = 0.0
	_content = Platform.no_bytes()
	if _http.get_status() == HTTPClient.STATUS_CONNECTED:
		_http.poll()  # the server may have hung up
	if _http.get_status() != HTTPClient.STATUS_CONNECTED:
		_http.close()
		_http.connect_to_host(_server.host, _server.port)


# The answer, or null until it has come. Its status is 0 if none will.
func poll():
	if Platform.clock() > _deadline or _content.size() > MAX_ANSWER:
		return _answer(0)
	if _http.get_status() in WORKING:
		_http.poll()
	if _unsent != null and _http.get_status() == HTTPClient.STATUS_CONNECTED:
		var method = HTTPClient.METHOD_GET if _unsent.body == "" else HTTPClient.METHOD_POST
		if _http.request(method, _unsent.path, _unsent.headers, _unsent.body) != OK:
			return _answer(0)
		_unsent = null
	elif _unsent == null and _status == 0 and _http.get_status() != HTTPClient.STATUS_REQUESTING:
		if not _http.has_response():
			return _answer(0)
		_read_head()
	while _http.get_status() == HTTPClient.STATUS_BODY and _content.size() <= MAX_ANSWER:
		var chunk = _http.read_response_body_chunk()
		if chunk.size() == 0:
			break
		_content = _content + chunk
	return null if _http.get_status() in WORKING else _answer(_status)


func _read_head():
	_status = _http.get_response_code()
	for header in _http.get_response_headers():
		if header.to_lower().begins_with("retry-after:") and header.count(":") == 1:
			_retry_after = min(float(header.split(":")[1].strip_edges()), MAX_RETRY_AFTER)


func _answer(status):
	busy = false
	var body = Platform.parse(_content.get_string_from_utf8()) if status != 0 else null
	if not body is Dictionary:
		body = {}
		_http.close()
	var error = body.get("error")
	var reason = "the answer (status %d) is not a drillkit server's" % status
	if error is Dictionary and error.has("code"):
		reason = str(error.get("message"))
	else:
		error = null  # a proxy or a captive portal gives none
	if status == 0:
		reason = "the server cannot be reached"
	return {"status": status, "body": body, "error": error, "reason": reason, "wait": _retry_after}
