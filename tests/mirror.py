"""A CRM's copy of the customers, kept only by following the change feed."""


class Mirror:
    def __init__(self, dedup, *, from_export=False):
        self._dedup, self.cursor, self.customers = dedup, None, {}
        if from_export:
            self.cursor = dedup.latest_cursor()
            self.customers = {customer.id: customer for customer in dedup.customers()}

    def catch_up(self, limit=1000):
        while changes := self._dedup.changes(self.cursor, limit):
            for change in changes:
                customer = self._dedup.customer(change.customer_id)
                if customer and customer.id == change.customer_id:
                    self.customers[customer.id] = customer
                else:
                    self.customers.pop(change.customer_id, None)
            self.cursor = changes[-1].cursor

    def assert_equals_the_store(self):
        self.catch_up()
        assert self.customers == {customer.id: customer for customer in self._dedup.customers()}
