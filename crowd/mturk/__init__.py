"""How a job publishes work, collects it and pays for it, on a crowdveil market or on MTurk.

Both speak Mechanical Turk's requester protocol. The market's own site is `crowd.market`.
"""
