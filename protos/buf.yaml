version: v2
lint:
  use:
    - STANDARD
  except:
    # Google's AIPs have standard methods return the resource, an Operation or Empty.
    - RPC_RESPONSE_STANDARD_NAME
    - RPC_REQUEST_RESPONSE_UNIQUE
breaking:
  use:
    - WIRE_JSON
