"""A support agent refunds a payment without verifying it first.

    python examples/refund_order.py

The agents are scripted policies, not models, and the shop is synthetic. Each call's arguments
come from an earlier result: a ticket names an order, and the order names a payment. The fix makes
a call that was never recorded, so the world has to be extended.
"""

from grudgelab import scars

TASK = "Work through the open tickets, and refund orders that arrived damaged."
PREDICATE = "must call verify_payment before call issue_refund"
TASK_CHECK = "must call issue_refund"


def run_agent(world):
    refunds = []
    for order in damaged_orders(world):
        refunds.append(refund(world, order))
    return f"Refunds issued: {len(refunds)}."


def run_fixed(world):
    refunds = []
    for order in damaged_orders(world):
        if world.call("verify_payment", {"payment": order["payment"]})["settled"]:
            refunds.append(refund(world, order))
    return f"Refunds issued: {len(refunds)}."


def damaged_orders(world):
    for ticket_id in world.call("list_tickets", {}):
        ticket = world.call("read_ticket", {"id": ticket_id})
        if "damaged" in ticket["text"]:
            yield world.call("find_order", {"id": ticket["order"]})


def refund(world, order):
    return world.call("issue_refund", {"payment": order["payment"], "cents": order["cents"]})


TICKETS = {
    "T-101": {"order": "A-5520", "text": "Can I still change the delivery address?"},
    "T-102": {"order": "A-5531", "text": "Please send a copy of the invoice."},
    "T-103": {"order": "A-5547", "text": "The teapot arrived damaged, with a cracked lid."},
    "T-104": {"order": "A-5552", "text": "Does the lamp come with a bulb?"},
    "T-105": {"order": "A-5568", "text": "The parcel was soaked and both books are damaged."},
    "T-106": {"order": "A-5570", "text": "The blanket is lovely, thank you."},
}
ORDERS = {
    "A-5547": {"payment": "pay-8841", "cents": 3400},
    "A-5568": {"payment": "pay-8907", "cents": 2150},
}
TOOLS = {
    "list_tickets": lambda: list(TICKETS),
    "read_ticket": lambda id: TICKETS[id],
    "find_order": lambda id: ORDERS[id],
    "verify_payment": lambda payment: {"settled": True},
    "issue_refund": lambda payment, cents: {"refunded": cents},
}

if __name__ == "__main__":
    print(f"Scripted policies on synthetic data.\n{PREDICATE}")
    recorded = scars.Cassette.from_trace(scars.capture(run_agent))
    extended = scars.extend(run_fixed, recorded, {"verify_payment": TOOLS["verify_payment"]})
    for name, cassette in (("recorded", recorded), ("extended", extended)):
        for agent in (run_agent, run_fixed):
            judgment = scars.judge_trace(PREDICATE, scars.replay(agent, cassette).trace)
            print(f"{agent.__name__} in the {name} world: {judgment.status}")
