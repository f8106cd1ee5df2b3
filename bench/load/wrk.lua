-- Posts the requests of a plan in turn, and checks every answer. A plan has two lines a request:
-- its body, then what a right answer contains, separated by tabs.

local threads = {}

function setup(thread)
  threads[#threads + 1] = thread
end

local requests, needles, sent, by_id = {}, {}, 0, false
wrong, example = 0, ""

function init(args)
  by_id = args[2] == "by-id"
  local lines = io.lines(args[1])
  for body in lines do
    local wanted = {}
    for needle in lines():gmatch("[^\t]+") do
      wanted[#wanted + 1] = needle
    end
    requests[#requests + 1] = wrk.format("POST", nil, nil, body)
    needles[#needles + 1] = wanted
  end
end

function request()
  sent = sent % #requests + 1
  return requests[sent]
end

local function is_right(status, body)
  -- wrk does not say which request an answer is for. Its JSON-RPC id does; and with one
  -- connection, it is the last one sent.
  local wanted = needles[by_id and tonumber(body:match('"id": ?(%d+)') or 0) or sent]
  if status ~= 200 or not wanted then
    return false
  end
  for _, needle in ipairs(wanted) do
    if not body:find(needle, 1, true) then
      return false
    end
  end
  return true
end

function response(status, _, body)
  if not is_right(status, body) then
    wrong = wrong + 1
    example = status .. " " .. body:sub(1, 400):gsub("%c", " ")
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"answers":%d,"microseconds":%d,"p50":%d,"p99":%d,"lost":%d,"wrong":%d}\n%s',
    summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.timeout,
    threads[1]:get("wrong"), threads[1]:get("example")))
end
