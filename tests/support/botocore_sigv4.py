"""Prints botocore's Authorization header for each request in the JSON of its argument."""

import json
import sys

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

job = json.loads(sys.argv[1])
signer = SigV4Auth(Credentials(job["id"], job["secret"]), job["service"], job["region"])
for each in job["requests"]:
    request = AWSRequest(each["method"], each["url"], each["headers"], each["body"].encode())
    request.context["timestamp"] = each["headers"]["x-amz-date"]
    digest = signer.string_to_sign(request, signer.canonical_request(request))
    signer._inject_signature_to_request(request, signer.signature(digest, request))
    print(request.headers["Authorization"])
